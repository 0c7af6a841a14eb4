_four:
    mov   x0, #4
    b     _rotate

_five:
    mov   x0, #5
    b     _rotate

// Autoreleases x0 new objects, and then each of them once more.
_rotate:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    mov   x19, x0
    sub   sp, sp, #48                               // room for the objects
    bl    _objc_autoreleasePoolPush
    str   x0, [sp, #40]
    mov   x20, #0
Lmake:
    bl    _elision_new
    str   x0, [sp, x20, lsl #3]
    bl    _objc_autorelease
    add   x20, x20, #1
    cmp   x20, x19
    b.ne  Lmake
    mov   x20, #0
Lagain:
    ldr   x0, [sp, x20, lsl #3]
    bl    _objc_retainAutorelease
    add   x20, x20, #1
    cmp   x20, x19
    b.ne  Lagain
    bl    __objc_autoreleasePoolPrint
    ldr   x0, [sp, #40]
    bl    _objc_autoreleasePoolPop
    add   sp, sp, #48
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret
