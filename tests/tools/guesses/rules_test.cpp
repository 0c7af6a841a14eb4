// Stand-ins follow Cocoa's rules of ownership. The expectations are those rules, as clang's
// document on ARC and Apple's guides to memory management state them, and the reports that the
// cases name.
#include "elision/tests/tools/guesses/fixture.h"

namespace elision::test {
namespace {

using nlohmann::json;

TEST_CASE("a declared result that nobody accepts waits for the pop") {
  // One entry is the pool's boundary.
  const json report = reportOfCase("guesses/gpu-loop-declared.m", {"--runtime", "ios15"});
  CHECK(report["totals"]["pooled"] == 2000);
  CHECK(report["peak"]["pool_entries"] == 2001);
  CHECK(report["problems"].empty());
}

TEST_CASE("releasing a result that was never retained is an over-release at the pop") {
  const json report = reportOfCase("guesses/gpu-double-release.mm");
  REQUIRE(each(report["problems"], "kind") == Words{"over-release"});
  CHECK_THAT(report["problems"][0]["explanation"].get<std::string>(), Has("PoolPop"));
}

TEST_CASE("a declaration says who owns a result and an argument") {
  const std::string declarations = byHand + R"(
    @interface Shop : NSObject
    - (id)item; - (id)newItem; - (id)newsItem; - (BOOL)copyItemTo:(id)place;
    - (id)owned __attribute__((ns_returns_retained));
    - (id)newBorrowed __attribute__((ns_returns_not_retained));
    - (void)show:(id)item; - (void)scale:(double)by eat:(__attribute__((ns_consumed)) id)item;
    @end
    typedef struct CGImage *CGImageRef;
    CGImageRef CGImageCreateCopy(int); CGImageRef CGLayerGetImage(int);
    CGImageRef CGImageRetain(CGImageRef); void CGImageRelease(CGImageRef);
    id ShopCreateItem(void); int ShopCreateCount(void);
  )";
  struct Row {
    const char* body;
    Words problems;
    int handshakes;
  };
  const Row rows[] = {
      {"[s item]; [s newsItem]; [s newBorrowed];", {}, 3},
      {"[[s newItem] release]; [[s owned] release]; [ShopCreateItem() release];", {}, 0},
      {"[s newItem]; [s owned]; ShopCreateItem();", {"leak", "leak", "leak"}, 0},
      {"[s copyItemTo:s]; ShopCreateCount();", {}, 0},
      {"[s show:[NSObject new]];", {"leak"}, 0},
      {"[s scale:2 eat:[NSObject new]];", {}, 0},
      {"CGImageRelease(CGImageCreateCopy(1)); CGImageRelease(CGImageRetain(CGLayerGetImage(1)));",
       {},
       0},
      {"CGImageCreateCopy(1); CGImageRetain(CGLayerGetImage(1));", {"leak", "leak"}, 0},
      {"CGImageRelease(CGLayerGetImage(1));", {"over-release"}, 0}};
  for (const Row& row : rows) {
    INFO(row.body);
    const json report =
        reportOfText(declarations + "int main(void) { @autoreleasepool { Shop *s = [Shop new];" +
                     row.body + "[s release]; } }");
    CHECK(each(report["problems"], "kind") == row.problems);
    CHECK(report["handshakes"].size() == static_cast<std::size_t>(row.handshakes));
  }
}

TEST_CASE("a result that is used as an object is one, also beyond a wrapper") {
  const std::string binding = R"(
    #include <objc/runtime.h>
    #include <objc/message.h>
    #include <objc/objc-internal.h>
    __attribute__((noinline)) static void *send(void *to, const char *name) {
      return ((void *(*)(void *, SEL))objc_msgSend)(to, sel_registerName(name));
    }
    int main(void) {
      void *pool = objc_autoreleasePoolPush();
      void *queue = send(objc_getClass("Queue"), "new");
      for (int i = 0; i < 3; i++)
        ((void (*)(void *, SEL))objc_msgSend)(send(queue, "buffer"), sel_registerName("commit"));
      objc_release(queue);
      objc_autoreleasePoolPop(pool);
    })";
  for (const char* target : {"arm64", "thumb", "x86_64", "i386"})
    for (const char* level : {"0", "2"}) {
      INFO(target << " -O" << level);
      const json report =
          reportOfText(binding, {"--target", target, "-O", level, "--runtime", "ios10"}, "main.c");
      CHECK(report["totals"]["pooled"] == 3);
      CHECK(report["problems"].empty());
    }
}

TEST_CASE("a result that is a class is not autoreleased") {
  const json declared = reportOfText(R"(Class kind(void); int main(void) { [kind() new]; })");
  CHECK(declared["handshakes"].empty());
  CHECK(declared["doubts"][0]["kinds"] == Words{"result"});
  // Code that accepts other results has ARC.
  const json used = reportOfText(R"(_main:
    stp x29, x30, [sp, #-16]!
    bl _kind
    bl "_objc_msgSend$shared"
    mov x29, x29
    bl _objc_unsafeClaimAutoreleasedReturnValue
    ldp x29, x30, [sp], #16
    ret
  )",
                                 {}, "main.s");
  CHECK(used["handshakes"].empty());
}

TEST_CASE("a loop that waits for nil ends, and a counted one runs in full") {
  const std::string pump = R"(
    @interface Application : NSObject
    - (id)nextEventInMode:(NSString *)mode; - (void)sendEvent:(id)event;
    @end
    extern Application *SharedApplication; extern NSString *const TrackingMode;
    #define NEXT [SharedApplication nextEventInMode:TrackingMode]
    int main(void) { @autoreleasepool { id event;
      while ((event = NEXT)) [SharedApplication sendEvent:event];
      for (int i = 0; i < 2500; i++) { if (!NEXT) break; }
      NSLog(@"%@", TrackingMode);
    } })";
  for (const std::string& counting : {byHand, std::string()})
    for (const char* target : {"arm64", "thumb", "x86_64", "i386"})
      for (const char* level : {"0", "2"}) {
        INFO(counting << target << " -O" << level);
        const json report =
            reportOfText(counting + pump, {"--target", target, "-O", level, "--max-steps",
                                           "2000000", "--keep", "1"});
        CHECK(report["guessed"]["stand_ins"] == 2000 + 2500);
        CHECK(report["log"] == Words{"TrackingMode"});
        CHECK(report["problems"].empty());
        CHECK(each(report["doubts"], "name").size() >= 2);
      }
}

TEST_CASE("a stand-in may be stated to pool") {
  const std::string program =
      "id make(void); int main(void) { @autoreleasepool { id x = make(); } }";
  for (const char* runtime : {"ios6", "ios15", "ios16"}) {
    const json report = reportOfText(
        program, {"--stand-in", "make=pooled", "--target", "thumb", "--runtime", runtime});
    CHECK(each(report["handshakes"], "outcome") == Words{"pooled"});
    CHECK(report["conclusive"] == true);
    CHECK(report["guessed"]["stand_ins"] == 0);
  }
  CHECK(reportOfText(program, {"--stand-in", "make=pooled"})["totals"]["pooled"] == 1);
}

TEST_CASE("a stand-in is named as the report shows it") {
  CHECK(each(reportOfCase("guesses/cxx-stand-in-name.mm")["problems"], "kind") ==
        Words{"over-release"});
  for (const std::string name : {"makeThing()", "makeThing", "_Z9makeThingv"}) {
    const json report =
        reportOfCase("guesses/cxx-stand-in-name.mm", {"--stand-in", name + "=retained"});
    CHECK(report["problems"].empty());
    CHECK(report["objects"].size() == 1);
    CHECK_THAT(report["notes"].dump(), !Has("never ran"));
  }
}

TEST_CASE("a class that is asked for by name stands in") {
  const Finished swept = elision({"sweep", casePath("guesses/class-by-name.c")});
  CHECK(swept.status == 1);
  CHECK_THAT(swept.out, Has("over-release"));

  const std::string asks = R"(int main(void) { NSLog(@"%d", NSClassFromString(@"Far") != nil); })";
  const json guessed = reportOfText(asks);
  CHECK(guessed["log"] == Words{"1"});
  CHECK(guessed["doubts"][0]["kinds"] == Words{"class"});
  const json stated = reportOfText(asks, {"--stand-in", "Far=void"});
  CHECK(stated["log"] == Words{"0"});
  CHECK(stated["conclusive"] == true);

  const json makes = reportOfText(R"(#import <objc/runtime.h>
    int main(void) {
      if (!objc_getClass("Mine"))
        NSLog(@"%d", objc_allocateClassPair([NSObject class], "Mine", 0) != nil);
    })");
  CHECK(makes["log"] == Words{"1"});
  CHECK(makes["conclusive"] == true);
}

TEST_CASE("a sweep counts a stand-in's objects by the naming rules") {
  const std::string widget = byHand + R"(
    @interface Widget : NSObject
    + (id)widget; + (id)shared; - (id)owner; - (void)draw; - (void)add:(id)child;
    - (void)startWithContext:(void *)context;
    @end
  )";
  const auto status = [&](const std::string& body) {
    return runText(widget + "void f(Widget *w) { " + body + " }", {}, "main.m", "sweep").status;
  };
  CHECK(status("[[w owner] release];") == 1);
  CHECK(status("[[w owner] retain]; [w draw];") == 1);
  CHECK(status("[w add:[NSObject new]];") == 1);
  CHECK(status("id x; @autoreleasepool { x = [Widget widget]; } [x draw];") == 1);
  // Others hold these.
  CHECK(status("id x, y; @autoreleasepool { x = [Widget shared]; y = [w owner]; } [x draw]; [y "
               "draw];") == 0);
  CHECK(
      status(
          "id x = [NSObject new]; [w add:x]; [x release]; [w startWithContext:[NSObject new]];") ==
      0);
}

TEST_CASE("an interposed offer is called, and so pools") {
  const std::string hook = casePath("guesses/hook-offer.c");
  const std::string program = sourcePath("scenarios/catalog/intact/arm64.s");
  for (const Words& files : {Words{hook, program}, Words{program, hook}})
    for (const char* binding : {"lazy", "eager"}) {
      const json report = parsed(elision(
          {"run", files[0], files[1], "--runtime", "ios15", "--binding", binding, "--json"}));
      CHECK(each(report["handshakes"], "outcome") == Words{"pooled"});
      CHECK_THAT(report["notes"].dump(), Has("interposes"));
    }
}

TEST_CASE("Foundation and stand-ins offer through an interposed function too") {
  const Scratch scratch;
  const std::string program = scratch.write("both.m", R"(id make(void);
int main(void) { @autoreleasepool { id array = [NSMutableArray array], made = make(); } })");
  const std::string jumping = scratch.write("jumping.c", R"(
void *objc_autoreleaseReturnValue(void *);
int puts(const char *);
static void *hook(void *object) {
  puts("offered");
  __attribute__((musttail)) return objc_autoreleaseReturnValue(object);
}
__attribute__((used, section("__DATA,__interpose")))
static void *pair[] = {hook, objc_autoreleaseReturnValue};)");
  const auto run = [&](const std::string& hook, const char* target) {
    return parsed(elision({"run", program, hook, "--target", target, "--json"}));
  };
  for (const char* target : {"arm64", "thumb", "x86_64", "i386"}) {
    CAPTURE(target);
    const json report = run(casePath("guesses/hook-offer.c"), target);
    CHECK(each(report["handshakes"], "outcome") == Words{"pooled", "pooled"});
  }
  const json report = run(jumping, "arm64");
  CHECK(each(report["handshakes"], "outcome") == Words{"elided", "elided"});
  CHECK(report["log"].size() == 2);
}

} // namespace
} // namespace elision::test
