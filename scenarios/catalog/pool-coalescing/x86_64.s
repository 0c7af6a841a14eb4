_main:
    pushq %rbp
    pushq %rbx
    pushq %r14
    callq _objc_autoreleasePoolPush
    movq  %rax, %rbx
    callq _elision_new
    movq  %rax, %rdi
    callq _objc_autorelease
    movq  %rax, %rdi
    callq _objc_retainAutorelease                   # the same object again
    movq  %rax, %rdi
    callq _objc_retainAutorelease
    callq __objc_autoreleasePoolPrint
    movq  %rbx, %rdi
    callq _objc_autoreleasePoolPop
    popq  %r14
    popq  %rbx
    popq  %rbp
    retq
