_main:
    pushq %rbp
    callq _fetch
    movq  %rax, %rdi
    callq _objc_release
    popq  %rbp
    retq

_fetch:
    callq _make
    movq  %rax, %rdi
    jmp   _objc_retainAutoreleasedReturnValue       # a jump, where a call is wanted

_make:
    pushq %rbp
    callq _elision_new                              # a new object, at +1
    popq  %rbp
    movq  %rax, %rdi
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call
