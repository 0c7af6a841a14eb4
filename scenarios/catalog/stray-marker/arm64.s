_main:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new
    mov   x19, x0                                   // object 1
    bl    _make                                     // offers object 2
    mov   x29, x29                                  // promises an accept of object 2
    mov   x0, x19
    bl    _objc_retainAutoreleasedReturnValue       // accepts object 1
    bl    _objc_release                             // balances the accept
    mov   x0, x19
    bl    _objc_release                             // balances the allocation
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret

_make:
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new                              // a new object, at +1
    ldp   x29, x30, [sp], #16
    b     _objc_autoreleaseReturnValue              // the offer, as a tail call
