_main:
    pushl %esi
    pushl %edi
    subl  $4, %esp
    calll _elision_new
    movl  %eax, %esi
    movl  %esi, (%esp)
    calll _get
    movl  %ebp, %ebp                                # the marker
    movl  %eax, (%esp)
    calll _objc_retainAutoreleasedReturnValue
    movl  %eax, (%esp)
    calll _objc_release                             # balances the accept
    movl  %esi, (%esp)
    calll _objc_release                             # balances the allocation
    addl  $4, %esp
    popl  %edi
    popl  %esi
    retl

_get:
    jmp   _objc_retainAutoreleaseReturnValue        # offers its argument at +0
