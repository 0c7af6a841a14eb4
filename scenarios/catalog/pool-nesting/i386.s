_main:
    pushl %esi
    pushl %edi
    subl  $4, %esp
    calll _objc_autoreleasePoolPush
    movl  %eax, %esi
    calll _elision_new
    movl  %eax, (%esp)
    calll _objc_autorelease
    calll _objc_autoreleasePoolPush
    movl  %eax, %edi
    calll _elision_new
    movl  %eax, (%esp)
    calll _objc_autorelease
    calll __objc_autoreleasePoolPrint
    movl  %edi, (%esp)
    calll _objc_autoreleasePoolPop                  # frees the second object
    calll __objc_autoreleasePoolPrint
    movl  %esi, (%esp)
    calll _objc_autoreleasePoolPop                  # frees the first
    addl  $4, %esp
    popl  %edi
    popl  %esi
    retl
