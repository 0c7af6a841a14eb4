_main:
    subl  $12, %esp
    calll _getDate
    movl  %eax, (%esp)
    calll _objc_retain                              # too late: the object is gone
    movl  %eax, (%esp)
    calll _objc_release
    addl  $12, %esp
    retl

_getDate:
    pushl %esi
    pushl %edi
    subl  $4, %esp
    calll _elision_new
    movl  %eax, %esi
    movl  %eax, (%esp)
    calll _objc_release                             # wrong: this was the only reference
    movl  %esi, %eax
    addl  $4, %esp
    popl  %edi
    popl  %esi
    retl
