// The processes of a sweep: that no try sees another's work, and that they end when told to.
#include "elision/tests/support/catch.h"
#include "elision/tests/support/process.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <fstream>
#include <thread>

namespace elision::test {
namespace {

/// Adds the functions step0, step1 and so on to the source. Each calls `check` with its number.
std::string withSteps(std::string source, int count) {
  for (int index = 0; index < count; ++index)
    source +=
        "void step" + std::to_string(index) + "(void) { check(" + std::to_string(index) + "); }\n";
  return source;
}

/// How many objects those functions pool when one worker runs them all.
int pooledByOneWorker(const std::string& source, int count) {
  const Scratch scratch;
  const Finished swept = elision({"sweep", scratch.write("steps.m", withSteps(source, count)),
                                  "--only", "step*", "--runtime", "ios15", "-j", "1", "--json"});
  INFO(swept.err);
  REQUIRE(!swept.out.empty());
  return nlohmann::json::parse(swept.out)["totals"]["pooled"];
}

TEST_CASE("each try begins as the launch left the process") {
  // Each function pools one object if it finds everything untouched, and else none.
  const std::string source = R"(
#import <objc/message.h>
@interface Counter : NSObject @end
static int initialised, calls;
static NSMutableArray *list;
@implementation Counter
+ (void)load { list = [NSMutableArray new]; }
+ (void)initialize { ++initialised; }
- (int)answer { return 1; }
@end
static int other(id self, SEL selector) { return 2; }
static void check(int step) {
  static dispatch_once_t once;
  __block int first = 0;
  dispatch_once(&once, ^{ first = 1; });
  int before = initialised;
  Counter *counter = [Counter new];
  [list addObject:counter];
  if (first && before == 0 && initialised == 1 && ++calls == 1 && list.count == 1 &&
      [counter answer] == 1 && !objc_getAssociatedObject(list, &calls)) {
    __autoreleasing id pooled = [NSObject new];
  }
  objc_setAssociatedObject(list, &calls, counter, OBJC_ASSOCIATION_RETAIN);
  class_replaceMethod([Counter class], @selector(answer), (IMP)other, "i@:");
  dispatch_sync(dispatch_get_global_queue(0, 0), ^{ memset(malloc(1 << 20), 1, 1 << 20); });
}
)";
  CHECK(pooledByOneWorker(source, 12) == 12);
}

TEST_CASE("a page that tries have long left alone is rewound like any other") {
  // Each function spoils some pages, and pools one object if it finds all as the launch left them.
  const std::string source = R"(static int pages[160][1024];
__attribute__((constructor)) static void fill(void) {
  for (int page = 0; page < 160; ++page) pages[page][0] = page + 1;
}
static void check(int step) {
  int spoilt = 0;
  for (int page = 0; page < 160; ++page) spoilt |= pages[page][0] ^ (page + 1);
  if (!spoilt) { __autoreleasing id pooled = [NSObject new]; }
  pages[step][0] = pages[step / 2][0] = pages[step % 70][0] = 0;
}
)";
  CHECK(pooledByOneWorker(source, 160) == 160);
}

TEST_CASE("what a worker inherits changes no result") {
  // The sweep of them all is large enough to warm up, and that of one function is not.
  const std::string source = R"(@interface NSObject (Undefined)
+ (id)make;
@end
id make(void);
__attribute__((noinline)) static void check(int kind) {
  make();
  [NSObject make];
  if (kind % 3 == 0) { __autoreleasing id pooled = [NSObject new]; }
}
)";
  constexpr int count = 96;
  const Scratch scratch;
  const std::string path = scratch.write("shared.m", withSteps(source, count));
  const char* const target = GENERATE("arm64", "thumb", "x86_64");
  const auto sweep = [&](const char* pattern) {
    const Finished swept = elision(
        {"sweep", path, "--only", pattern, "--target", target, "--runtime", "ios15", "--json"});
    return nlohmann::json::parse(swept.out);
  };
  const nlohmann::json all = sweep("step*");
  CHECK(all["totals"]["elided"] == 2 * count);
  CHECK(all["totals"]["pooled"] == count / 3);
  CHECK(all["functions"].at(93) == sweep("step93")["functions"].at(0));
}

TEST_CASE("code whose translation would overflow Unicorn's buffer is not all inherited") {
  std::string text = "_shared:\n.rept 48000\nld4 {v0.16b-v3.16b}, [sp]\n.endr\nret\n";
  constexpr int count = 70;
  for (int index = 0; index < count; ++index)
    text +=
        "_step" + std::to_string(index) + (index == 0 || index == 8 ? ": b _shared\n" : ": ret\n");
  const Scratch scratch;
  const Finished swept = elision(
      {"sweep", scratch.write("wide.s", text), "--only", "step*", "--target", "arm64", "-j", "1"});
  CHECK_THAT(swept.out, Has("70 of 70 functions returned"));
}

#ifdef __linux__
/// Waits until the process has a child.
pid_t firstChildOf(pid_t parent) {
  const std::string id = std::to_string(parent);
  pid_t child = 0;
  const std::string children = "/proc/" + id + "/task/" + id + "/children";
  for (int turn = 0; turn < 3000 && child == 0; ++turn) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::ifstream(children) >> child;
  }
  return child;
}

bool isRunning(pid_t process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
  return !line.empty() && line.find(") Z") == std::string::npos;
}

TEST_CASE("a sweep that is interrupted or killed waits for no try, and leaves no worker") {
  if (!std::filesystem::exists("/proc/thread-self/children"))
    return reportSkip("/proc does not list the children of a process");
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Scratch scratch;
  pid_t worker = 0;
  // Its only try would take hours.
  const Finished swept = execute({programPath(), "sweep", "--max-steps", "1000000000000",
                                  scratch.write("spin.s", "_spin: b _spin\n"), "--target", "arm64"},
                                 "", [&](pid_t sweep) {
                                   worker = firstChildOf(sweep);
                                   kill(sweep, signal);
                                 });
  REQUIRE(worker != 0);
  if (signal == SIGINT) {
    CHECK(swept.status == 3);
    CHECK_THAT(swept.out, Has("interrupted before 1 more function"));
  }
  for (int turn = 0; turn < 500 && isRunning(worker); ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK(!isRunning(worker));
}
#else
TEST_CASE("a sweep that is interrupted or killed waits for no try, and leaves no worker") {
  reportSkip("only Linux lists the children of a process");
}
#endif

} // namespace
} // namespace elision::test
