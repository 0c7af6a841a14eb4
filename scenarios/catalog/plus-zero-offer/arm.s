_main:
    push  {r4, r5, r7, lr}
    bl    _elision_new
    mov   r4, r0
    mov   r0, r4
    bl    _get
    mov   r7, r7                                    @ the marker
    bl    _objc_retainAutoreleasedReturnValue
    bl    _objc_release                             @ balances the accept
    mov   r0, r4
    bl    _objc_release                             @ balances the allocation
    pop   {r4, r5, r7, lr}
    bx    lr

_get:
    b     _objc_retainAutoreleaseReturnValue        @ offers its argument at +0
