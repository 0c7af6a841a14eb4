_main:
    subl  $12, %esp
    calll _middle
    movl  %ebp, %ebp                                # the marker
    movl  %eax, (%esp)
    calll _objc_retainAutoreleasedReturnValue       # the accept
    movl  %eax, (%esp)
    calll _objc_release
    addl  $12, %esp
    retl

_middle:
    subl  $12, %esp
    calll _make                                     # no accept follows
    addl  $12, %esp
    retl

_make:
    subl  $12, %esp
    calll _elision_new                              # a new object, at +1
    addl  $12, %esp
    movl  %eax, 4(%esp)                             # a tail call reuses our own argument's place
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
