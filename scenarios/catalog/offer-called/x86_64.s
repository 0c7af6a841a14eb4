_main:
    pushq %rbp
    callq _make
    movq  %rax, %rdi                                # the check wants this move, then this call
    callq _objc_retainAutoreleasedReturnValue       # the accept
    movq  %rax, %rdi
    callq _objc_release
    popq  %rbp
    retq

_make:
    pushq %rbp
    callq _elision_new
    movq  %rax, %rdi
    callq _objc_autoreleaseReturnValue              # a call, where a jump is needed
    popq  %rbp
    retq
