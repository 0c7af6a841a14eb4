_main:
    push  {r7, lr}
    bl    _make
    bl    _objc_retainAutoreleasedReturnValue       @ no marker before it
    bl    _objc_release
    pop   {r7, lr}
    bx    lr

_make:
    push  {r7, lr}
    bl    _elision_new                              @ a new object, at +1
    pop   {r7, lr}
    b     _objc_autoreleaseReturnValue              @ the offer, as a tail call
