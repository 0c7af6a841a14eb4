_main:
    push  {r4, r5, r7, lr}
    bl    _make
    mov   r4, r0                                    @ this is what the offer reads
    mov   r7, r7                                    @ the marker
    bl    _objc_retainAutoreleasedReturnValue
    mov   r0, r4
    bl    _objc_release
    pop   {r4, r5, r7, lr}
    bx    lr

_make:
    push  {r7, lr}
    bl    _elision_new                              @ a new object, at +1
    pop   {r7, lr}
    b     _objc_autoreleaseReturnValue              @ the offer, as a tail call
