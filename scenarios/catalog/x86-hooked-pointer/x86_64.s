_main:
    pushq %rbp
    callq _install_hook
    callq _make
    movq  %rax, %rdi                                # the check wants this move, then this call
    callq _objc_retainAutoreleasedReturnValue
Lafter:
    movq  %rax, %rdi
    callq _objc_release
    popq  %rbp
    retq

_install_hook:
    leaq  Lafter(%rip), %rax
    movslq -4(%rax), %rcx
    addq  %rcx, %rax                                # the stub that main calls
    movslq 2(%rax), %rcx
    leaq  6(%rax,%rcx), %rax                        # the pointer that it jumps through
    movq  (%rax), %rcx
    movq  %rcx, _original(%rip)
    leaq  _hook(%rip), %rcx
    movq  %rcx, (%rax)
    retq

_hook:
    jmpq  *_original(%rip)

_make:
    pushq %rbp
    callq _elision_new                              # a new object, at +1
    popq  %rbp
    movq  %rax, %rdi
    jmp   _objc_autoreleaseReturnValue              # the offer, as a tail call

.data
_original:
    .quad 0
