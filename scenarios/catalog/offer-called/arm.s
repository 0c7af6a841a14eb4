_main:
    push  {r7, lr}
    bl    _make
    mov   r7, r7                                    @ the marker
    bl    _objc_retainAutoreleasedReturnValue       @ the accept
    bl    _objc_release
    pop   {r7, lr}
    bx    lr

_make:
    push  {r7, lr}
    bl    _elision_new
    bl    _objc_autoreleaseReturnValue              @ a call, where a jump is needed
    pop   {r7, lr}
    bx    lr
