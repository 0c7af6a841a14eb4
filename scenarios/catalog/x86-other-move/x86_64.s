_main:
    pushq %rbp
    callq _make
    .byte 0x48, 0x8b, 0xf8                          # movq %rax, %rdi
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
