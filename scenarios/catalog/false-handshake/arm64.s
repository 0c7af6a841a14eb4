_main:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new
    mov   x19, x0                                   // object 1
    bl    _elision_new
    bl    _objc_autorelease                         // offers object 2
    mov   x0, x19
    bl    _own                                      // accepts object 1, 8 bytes on
    bl    _objc_release                             // balances _own
    mov   x0, x19
    bl    _objc_release                             // balances the allocation
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret

_own:
    b     _objc_retainAutoreleasedReturnValue
