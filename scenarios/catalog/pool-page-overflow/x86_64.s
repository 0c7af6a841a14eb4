_main:
    pushq %rbp
    pushq %rbx
    pushq %r14
    callq _objc_autoreleasePoolPush
    movq  %rax, %rbx
    movl  $505, %r14d
Lturn:
    callq _elision_new
    movq  %rax, %rdi
    callq _objc_autorelease
    decl  %r14d
    jne   Lturn
    callq __objc_autoreleasePoolPrint
    movq  %rbx, %rdi
    callq _objc_autoreleasePoolPop
    popq  %r14
    popq  %rbx
    popq  %rbp
    retq
