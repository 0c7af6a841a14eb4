// -fno-objc-arc
#import <Foundation/Foundation.h>

id makeThing(void);

int main(void) {
  @autoreleasepool {
    id thing = makeThing();
    NSLog(@"%d", thing != nil);
  }
  return 0;
}
