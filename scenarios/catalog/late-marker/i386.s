_main:
    pushl %esi
    pushl %edi
    subl  $4, %esp
    calll _make
    movl  %eax, %esi                                # this is what the offer reads
    movl  %ebp, %ebp                                # the marker
    movl  %eax, (%esp)
    calll _objc_retainAutoreleasedReturnValue
    movl  %esi, (%esp)
    calll _objc_release
    addl  $4, %esp
    popl  %edi
    popl  %esi
    retl

_make:
    subl  $12, %esp
    calll _elision_new                              # a new object, at +1
    addl  $12, %esp
    movl  %eax, 4(%esp)                             # a tail call reuses our own argument's place
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
