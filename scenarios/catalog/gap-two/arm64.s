_retain_caller:
    stp   x29, x30, [sp, #-16]!
    bl    _make
    mov   x8, #1                                    // any other instruction
    mov   x9, #2                                    // and another
    bl    _objc_retainAutoreleasedReturnValue
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

_claim_caller:
    stp   x29, x30, [sp, #-16]!
    bl    _make
    mov   x8, #1                                    // any other instruction
    mov   x9, #2                                    // and another
    bl    _objc_claimAutoreleasedReturnValue
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

_unsafe_claim_caller:
    stp   x29, x30, [sp, #-16]!
    bl    _make
    mov   x8, #1                                    // any other instruction
    mov   x9, #2                                    // and another
    bl    _objc_unsafeClaimAutoreleasedReturnValue
    ldp   x29, x30, [sp], #16
    ret

_make:
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new                              // a new object, at +1
    ldp   x29, x30, [sp], #16
    b     _objc_autoreleaseReturnValue              // the offer, as a tail call
