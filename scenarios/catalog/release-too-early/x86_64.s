_main:
    pushq %rbp
    callq _getDate
    movq  %rax, %rdi
    callq _objc_retain                              # too late: the object is gone
    movq  %rax, %rdi
    callq _objc_release
    popq  %rbp
    retq

_getDate:
    pushq %rbp
    pushq %rbx
    pushq %r14
    callq _elision_new
    movq  %rax, %rbx
    movq  %rax, %rdi
    callq _objc_release                             # wrong: this was the only reference
    movq  %rbx, %rax
    popq  %r14
    popq  %rbx
    popq  %rbp
    retq
