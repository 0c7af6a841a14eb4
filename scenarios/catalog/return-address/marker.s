_main:
    stp   x29, x30, [sp, #-16]!
    bl    _make
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue       // the accept
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

_make:
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new                              // a new object, at +1
    ldp   x29, x30, [sp], #16
    b     _objc_autoreleaseReturnValue              // the offer, as a tail call
