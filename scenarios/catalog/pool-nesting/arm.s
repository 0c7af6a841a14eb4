_main:
    push  {r4, r5, r7, lr}
    bl    _objc_autoreleasePoolPush
    mov   r4, r0
    bl    _elision_new
    bl    _objc_autorelease
    bl    _objc_autoreleasePoolPush
    mov   r5, r0
    bl    _elision_new
    bl    _objc_autorelease
    bl    __objc_autoreleasePoolPrint
    mov   r0, r5
    bl    _objc_autoreleasePoolPop                  @ frees the second object
    bl    __objc_autoreleasePoolPrint
    mov   r0, r4
    bl    _objc_autoreleasePoolPop                  @ frees the first
    pop   {r4, r5, r7, lr}
    bx    lr
