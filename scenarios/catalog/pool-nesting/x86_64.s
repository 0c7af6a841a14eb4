_main:
    pushq %rbp
    pushq %rbx
    pushq %r14
    callq _objc_autoreleasePoolPush
    movq  %rax, %rbx
    callq _elision_new
    movq  %rax, %rdi
    callq _objc_autorelease
    callq _objc_autoreleasePoolPush
    movq  %rax, %r14
    callq _elision_new
    movq  %rax, %rdi
    callq _objc_autorelease
    callq __objc_autoreleasePoolPrint
    movq  %r14, %rdi
    callq _objc_autoreleasePoolPop                  # frees the second object
    callq __objc_autoreleasePoolPrint
    movq  %rbx, %rdi
    callq _objc_autoreleasePoolPop                  # frees the first
    popq  %r14
    popq  %rbx
    popq  %rbp
    retq
