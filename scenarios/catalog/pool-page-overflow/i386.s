_main:
    pushl %esi
    pushl %edi
    subl  $4, %esp
    calll _objc_autoreleasePoolPush
    movl  %eax, %esi
    movl  $505, %edi
Lturn:
    calll _elision_new
    movl  %eax, (%esp)
    calll _objc_autorelease
    decl  %edi
    jne   Lturn
    calll __objc_autoreleasePoolPrint
    movl  %esi, (%esp)
    calll _objc_autoreleasePoolPop
    addl  $4, %esp
    popl  %edi
    popl  %esi
    retl
