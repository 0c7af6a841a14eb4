#import <Foundation/Foundation.h>

int main(void) {
  @autoreleasepool {
    id first = [NSMutableArray array];
    __weak id watcher = first;
    id second = [NSMutableArray array]; // `watcher` must be destroyed if this throws
    NSLog(@"%d %d", watcher == first, (int)[second count]);
  }
  return 0;
}
