_main:
    stp   x29, x30, [sp, #-16]!
    bl    _getDate
    bl    _objc_retain                              // too late: the object is gone
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

_getDate:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new
    mov   x19, x0
    bl    _objc_release                             // wrong: this was the only reference
    mov   x0, x19
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret
