_main:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    bl    _make
    mov   x19, x0                                   // this is what the offer reads
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue
    mov   x0, x19
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    ret

_make:
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new                              // a new object, at +1
    ldp   x29, x30, [sp], #16
    b     _objc_autoreleaseReturnValue              // the offer, as a tail call
