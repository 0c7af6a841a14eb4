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
    movabsq $0x8000000000000001, %rdi               # both bits that a runtime has used as the tag
    jmp   _objc_autoreleaseReturnValue
