// -fno-objc-arc
#import <Foundation/Foundation.h>

id makeThing(void) {
  id thing = [[NSObject new] autorelease];
  NSLog(@"made");
  return thing;
}
