_main:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new
    mov   x19, x0
    mov   x0, x19
    bl    _get
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue
    bl    _objc_release                             // balances the accept
    mov   x0, x19
    bl    _objc_release                             // balances the allocation
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret

_get:
    b     _objc_retainAutoreleaseReturnValue        // offers its argument at +0
