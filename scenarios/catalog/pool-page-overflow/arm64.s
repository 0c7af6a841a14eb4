_main:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _objc_autoreleasePoolPush
    mov   x19, x0
    mov   w20, #505
Lturn:
    bl    _elision_new
    bl    _objc_autorelease
    subs  w20, w20, #1
    b.ne  Lturn
    bl    __objc_autoreleasePoolPrint
    mov   x0, x19
    bl    _objc_autoreleasePoolPop
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret
