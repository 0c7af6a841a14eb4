_main:
    subl  $12, %esp
    calll _make
    movl  %ebp, %ebp                                # the marker
    movl  %eax, (%esp)
    calll _objc_retainAutoreleasedReturnValue       # the accept
    movl  %eax, (%esp)
    calll _objc_release
    addl  $12, %esp
    retl

_make:
    subl  $12, %esp
    calll _elision_new
    addl  $12, %esp
    movl  %eax, 4(%esp)                             # a tail call reuses our own argument's place
    jmp   _objc_autorelease                         # return [x autorelease]
