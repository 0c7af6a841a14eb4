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
    movl  %eax, (%esp)
    calll _objc_autoreleaseReturnValue              # a call, where a jump is needed
    addl  $12, %esp
    retl
