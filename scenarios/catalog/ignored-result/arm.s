_main:
    push  {r7, lr}
    bl    _make
    mov   r7, r7                                    @ the marker
    bl    _objc_unsafeClaimAutoreleasedReturnValue
    pop   {r7, lr}
    bx    lr

_make:
    push  {r7, lr}
    bl    _elision_new                              @ a new object, at +1
    pop   {r7, lr}
    b     _objc_autoreleaseReturnValue              @ the offer, as a tail call
