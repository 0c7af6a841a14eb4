_main:
    pushq %rbp
    pushq %rbx
    pushq %r14
    movl  $3, %r14d
Lturn:
    callq _make
    movq  %rax, %rdi                                # the check wants this move, then this call
    callq _objc_retainAutoreleasedReturnValue
    movq  %rax, %rdi
    callq _objc_release
    decl  %r14d
    jne   Lturn
    popq  %r14
    popq  %rbx
    popq  %rbp
    retq

_make:
    pushq %rbp
    callq _elision_new                              # a new object, at +1
    popq  %rbp
    movq  %rax, %rdi
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
