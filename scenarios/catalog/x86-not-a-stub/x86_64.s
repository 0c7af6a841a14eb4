_main:
    pushq %rbp
    callq _make
    movq  %rax, %rdi
    callq _wrapper
    movq  %rax, %rdi
    callq _objc_release
    popq  %rbp
    retq

_wrapper:
    jmp   _objc_retainAutoreleasedReturnValue

_make:
    pushq %rbp
    callq _elision_new                              # a new object, at +1
    popq  %rbp
    movq  %rax, %rdi
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
