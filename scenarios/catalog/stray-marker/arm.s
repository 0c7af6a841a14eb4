_main:
    push  {r4, r5, r7, lr}
    bl    _elision_new
    mov   r4, r0                                    @ object 1
    bl    _make                                     @ offers object 2
    mov   r7, r7                                    @ promises an accept of object 2
    mov   r0, r4
    bl    _objc_retainAutoreleasedReturnValue       @ accepts object 1
    bl    _objc_release                             @ balances the accept
    mov   r0, r4
    bl    _objc_release                             @ balances the allocation
    pop   {r4, r5, r7, lr}
    bx    lr

_make:
    push  {r7, lr}
    bl    _elision_new                              @ a new object, at +1
    pop   {r7, lr}
    b     _objc_autoreleaseReturnValue              @ the offer, as a tail call
