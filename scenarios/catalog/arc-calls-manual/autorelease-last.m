// -fno-objc-arc
#import <Foundation/Foundation.h>

id makeThing(void) {
  return [[NSObject new] autorelease];
}
