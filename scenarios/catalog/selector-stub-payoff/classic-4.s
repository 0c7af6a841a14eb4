_main:
    stp   x29, x30, [sp, #-16]!
    bl    _elision_new
    adrp  x1, Linit@PAGE
    ldr   x1, [x1, Linit@PAGEOFF]
    bl    _objc_msgSend                             // so that every variant has the stub of objc_msgSend
    adrp  x1, Lself@PAGE
    ldr   x1, [x1, Lself@PAGEOFF]
    bl    _objc_msgSend
    adrp  x1, Lself@PAGE
    ldr   x1, [x1, Lself@PAGEOFF]
    bl    _objc_msgSend
    adrp  x1, Lself@PAGE
    ldr   x1, [x1, Lself@PAGEOFF]
    bl    _objc_msgSend
    adrp  x1, Lself@PAGE
    ldr   x1, [x1, Lself@PAGEOFF]
    bl    _objc_msgSend
    bl    _objc_release
    ldp   x29, x30, [sp], #16
    ret

.section __DATA,__objc_selrefs,literal_pointers
    .p2align 3
Linit:
    .quad Linit_name
Lself:
    .quad Lself_name

.section __TEXT,__objc_methname,cstring_literals
Linit_name:
    .asciz "init"
Lself_name:
    .asciz "self"
