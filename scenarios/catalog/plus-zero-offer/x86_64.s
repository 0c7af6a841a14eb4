_main:
    pushq %rbp
    pushq %rbx
    pushq %r14
    callq _elision_new
    movq  %rax, %rbx
    movq  %rbx, %rdi
    callq _get
    movq  %rax, %rdi                                # the check wants this move, then this call
    callq _objc_retainAutoreleasedReturnValue
    movq  %rax, %rdi
    callq _objc_release                             # balances the accept
    movq  %rbx, %rdi
    callq _objc_release                             # balances the allocation
    popq  %r14
    popq  %rbx
    popq  %rbp
    retq

_get:
    jmp   _objc_retainAutoreleaseReturnValue        # offers its argument at +0
