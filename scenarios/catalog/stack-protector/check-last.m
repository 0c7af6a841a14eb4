// -fno-objc-arc -fno-stack-protector
#import <objc/objc-internal.h>

extern volatile uintptr_t __stack_chk_guard;
void __stack_chk_fail(void);

id makeThing(void) {
  volatile uintptr_t canary = __stack_chk_guard;
  id thing = objc_autoreleaseReturnValue([NSObject new]);
  if (canary != __stack_chk_guard) // work after the offer: no tail call
    __stack_chk_fail();
  return thing;
}
