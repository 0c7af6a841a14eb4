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
    adrp  x1, LcurrentCalendar@PAGE
    ldr   x1, [x1, LcurrentCalendar@PAGEOFF]
    bl    _objc_msgSend                             // 1: the calendar
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue
    mov   x19, x0
    adrp  x0, _OBJC_CLASS_$_NSDateComponents@GOTPAGE
    ldr   x0, [x0, _OBJC_CLASS_$_NSDateComponents@GOTPAGEOFF]
    adrp  x1, Lalloc@PAGE
    ldr   x1, [x1, Lalloc@PAGEOFF]
    bl    _objc_msgSend                             // 2
    adrp  x1, Linit@PAGE
    ldr   x1, [x1, Linit@PAGEOFF]
    bl    _objc_msgSend                             // 3: the components
    mov   x20, x0
    mov   x2, #2022
    adrp  x1, LsetYear@PAGE
    ldr   x1, [x1, LsetYear@PAGEOFF]
    bl    _objc_msgSend                             // 4
    mov   x0, x20
    mov   x2, #6
    adrp  x1, LsetMonth@PAGE
    ldr   x1, [x1, LsetMonth@PAGEOFF]
    bl    _objc_msgSend                             // 5
    mov   x0, x20
    mov   x2, #6
    adrp  x1, LsetDay@PAGE
    ldr   x1, [x1, LsetDay@PAGEOFF]
    bl    _objc_msgSend                             // 6
    mov   x0, x19
    mov   x2, x20
    adrp  x1, LdateFromComponents@PAGE
    ldr   x1, [x1, LdateFromComponents@PAGEOFF]
    bl    _objc_msgSend                             // 7: the date
    mov   x29, x29                                  // the marker
    bl    _objc_retainAutoreleasedReturnValue
    mov   x21, x0
    mov   x0, x20
    bl    _objc_release                             // the components
    mov   x0, x19
    bl    _objc_release                             // the calendar
    mov   x0, x21
    ldr   x21, [sp], #16
    ldp   x29, x30, [sp], #16
    ldp   x20, x19, [sp], #16
    b     _objc_autoreleaseReturnValue

.section __DATA,__objc_selrefs,literal_pointers
    .p2align 3
LcurrentCalendar:
    .quad LcurrentCalendar_name
Lalloc:
    .quad Lalloc_name
Linit:
    .quad Linit_name
LsetYear:
    .quad LsetYear_name
LsetMonth:
    .quad LsetMonth_name
LsetDay:
    .quad LsetDay_name
LdateFromComponents:
    .quad LdateFromComponents_name

.section __TEXT,__objc_methname,cstring_literals
LcurrentCalendar_name:
    .asciz "currentCalendar"
Lalloc_name:
    .asciz "alloc"
Linit_name:
    .asciz "init"
LsetYear_name:
    .asciz "setYear:"
LsetMonth_name:
    .asciz "setMonth:"
LsetDay_name:
    .asciz "setDay:"
LdateFromComponents_name:
    .asciz "dateFromComponents:"
