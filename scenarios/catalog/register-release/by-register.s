_main:
    stp   x29, x30, [sp, #-16]!
    bl    _getDate
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue       // the accept
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

_getDate:
    stp   x20, x19, [sp, #-16]!
    stp   x29, x30, [sp, #-16]!
    str   x21, [sp, #-16]!
    adrp  x0, _OBJC_CLASS_$_NSCalendar@GOTPAGE
    ldr   x0, [x0, _OBJC_CLASS_$_NSCalendar@GOTPAGEOFF]
    bl    "_objc_msgSend$currentCalendar"           // 1: the calendar
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue
    mov   x19, x0
    adrp  x0, _OBJC_CLASS_$_NSDateComponents@GOTPAGE
    ldr   x0, [x0, _OBJC_CLASS_$_NSDateComponents@GOTPAGEOFF]
    bl    "_objc_msgSend$alloc"                     // 2
    bl    "_objc_msgSend$init"                      // 3: the components
    mov   x20, x0
    mov   x2, #2022
    bl    "_objc_msgSend$setYear:"                  // 4
    mov   x0, x20
    mov   x2, #6
    bl    "_objc_msgSend$setMonth:"                 // 5
    mov   x0, x20
    mov   x2, #6
    bl    "_objc_msgSend$setDay:"                   // 6
    mov   x0, x19
    mov   x2, x20
    bl    "_objc_msgSend$dateFromComponents:"       // 7: the date
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue
    mov   x21, x0
    bl    _objc_release_x20                         // the components
    bl    _objc_release_x19                         // the calendar
    mov   x0, x21
    ldr   x21, [sp], #16
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    b     _objc_autoreleaseReturnValue
