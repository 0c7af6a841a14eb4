_main:
    pushq %rbp
    callq _make
    movq  %rax, %rdi
    callq *_objc_retainAutoreleasedReturnValue@GOTPCREL(%rip)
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
