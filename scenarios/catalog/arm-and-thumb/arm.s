.arm
    .p2align 2
_main:
    push  {r7, lr}
    blx   _thumb_make
    mov   r7, r7                                    @ 07 70 a0 e1
    bl    _objc_retainAutoreleasedReturnValue
    bl    _objc_release
    blx   _thumb_caller
    pop   {r7, lr}
    bx    lr

.thumb
    .p2align 2
_thumb_caller:
    push  {r7, lr}
    blx   _arm_make
    mov   r7, r7                                    @ 3f 46
    bl    _objc_retainAutoreleasedReturnValue
    bl    _objc_release
    pop   {r7, lr}
    bx    lr

.thumb
    .p2align 2
_thumb_make:
    push  {r7, lr}
    bl    _elision_new                              @ a new object, at +1
    pop   {r7, lr}
    b     _objc_autoreleaseReturnValue              @ the offer, as a tail call

.arm
    .p2align 2
_arm_make:
    push  {r7, lr}
    bl    _elision_new                              @ a new object, at +1
    pop   {r7, lr}
    b     _objc_autoreleaseReturnValue              @ the offer, as a tail call
