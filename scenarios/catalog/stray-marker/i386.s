_main:
    pushl %esi
    pushl %edi
    subl  $4, %esp
    calll _elision_new
    movl  %eax, %esi                                # object 1
    calll _make                                     # offers object 2
    movl  %ebp, %ebp                                # promises an accept of object 2
    movl  %esi, (%esp)
    calll _objc_retainAutoreleasedReturnValue       # accepts object 1
    movl  %eax, (%esp)
    calll _objc_release                             # balances the accept
    movl  %esi, (%esp)
    calll _objc_release                             # balances the allocation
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
