_main:
    subl  $12, %esp
    calll _make
    movl  %eax, (%esp)
    calll _objc_retainAutoreleasedReturnValue       # no marker before it
    movl  %eax, (%esp)
    calll _objc_release
    addl  $12, %esp
    retl

_make:
    subl  $12, %esp
    calll _elision_new                              # a new object, at +1
    addl  $12, %esp
    movl  %eax, 4(%esp)                             # a tail call reuses our own argument's place
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
