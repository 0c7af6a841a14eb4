_main:
    push  {r4, r5, r7, lr}
    bl    _objc_autoreleasePoolPush
    mov   r4, r0
    movw  r5, #505
Lturn:
    bl    _elision_new
    bl    _objc_autorelease
    subs  r5, r5, #1
    bne   Lturn
    bl    __objc_autoreleasePoolPrint
    mov   r0, r4
    bl    _objc_autoreleasePoolPop
    pop   {r4, r5, r7, lr}
    bx    lr
