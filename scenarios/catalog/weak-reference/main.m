#import <Foundation/Foundation.h>

int main(void) {
  @autoreleasepool {
    __weak id watcher;
    {
      id owner = [NSMutableArray array];
      watcher = owner;
    }
    NSLog(@"%s", watcher ? "alive" : "nil");
  }
  return 0;
}
