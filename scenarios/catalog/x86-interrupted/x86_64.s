_main:
    pushq %rbp
    pushq $8                                        # the seventh and eighth arguments
    pushq $7
    callq _make
    addq  $16, %rsp                                 # this is what the offer reads
    movq  %rax, %rdi
    callq _objc_retainAutoreleasedReturnValue
    movq  %rax, %rdi
    callq _objc_release
    popq  %rbp
    retq

_make:
    pushq %rbp
    callq _elision_new                              # a new object, at +1
    popq  %rbp
    movq  %rax, %rdi
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
