_main:
    stp   x29, x30, [sp, #-16]!
    bl    _make
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue       // the accept
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

_make:
    mov   x0, #0x8000000000000001                   // both bits that a runtime has used as the tag
    b     _objc_autoreleaseReturnValue
