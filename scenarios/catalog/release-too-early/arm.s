_main:
    push  {r7, lr}
    bl    _getDate
    bl    _objc_retain                              @ too late: the object is gone
    bl    _objc_release
    pop   {r7, lr}
    bx    lr

_getDate:
    push  {r4, r5, r7, lr}
    bl    _elision_new
    mov   r4, r0
    bl    _objc_release                             @ wrong: this was the only reference
    mov   r0, r4
    pop   {r4, r5, r7, lr}
    bx    lr
