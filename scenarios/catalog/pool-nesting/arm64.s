_main:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _objc_autoreleasePoolPush
    mov   x19, x0
    bl    _elision_new
    bl    _objc_autorelease
    bl    _objc_autoreleasePoolPush
    mov   x20, x0
    bl    _elision_new
    bl    _objc_autorelease
    bl    __objc_autoreleasePoolPrint
    mov   x0, x20
    bl    _objc_autoreleasePoolPop                  // frees the second object
    bl    __objc_autoreleasePoolPrint
    mov   x0, x19
    bl    _objc_autoreleasePoolPop                  // frees the first
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret
