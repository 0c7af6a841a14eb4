// A spike, as its user meets it. The figures follow from the loops' bounds.
#include "elision/emulator/explain/mend.h"
#include "elision/tests/emulator/run_fixture.h"
#include "elision/tests/support/process.h"
#include "elision/tests/tools/report/json_text.h"
#include "elision/tools/report/text_report.h"

#include <nlohmann/json.hpp>

namespace elision::test {
namespace {

using nlohmann::json;

/// 1,200 elided handshakes come before the first of 300 that are pooled.
constexpr std::string_view spikeSource =
    R"(static void make(void) { id a = [NSMutableArray array]; }
static void check(NSError **e) {
  for (int i = 0; i < 1; i++) *e = [NSError errorWithDomain:@"d" code:1 userInfo:nil];
}
static void load(void) { NSError *e; check(&e); }
int main(void) {
  @autoreleasepool {
    for (int i = 0; i < 1200; i++) make();
    for (int i = 0; i < 300; i++)
      INNER { load(); }
  }
})";

Run runSpike(Target target, std::string_view release, const std::string& inner = "",
             const std::string& level = "0", std::size_t keep = 1000) {
  RunOptions options = under(release);
  options.keep = keep;
  const BuildOptions build{.target = target,
                           .runtime = options.runtime,
                           .optimisation = level,
                           .clangFlags = {"-DINNER=" + inner}};
  return run(makeUnits(std::vector<InputFile>{{"spike.m", std::string(spikeSource)}}, build),
             options);
}

json jsonOf(const Run& run) {
  return json::parse(reportAsJsonText(run));
}

TEST_CASE("a late spike is named first, with its cause, its pool and its loop") {
  const auto [target, release] = GENERATE(table<Target, const char*>({{Target::Arm64, "ios15"},
                                                                      {Target::Arm64, "ios17"},
                                                                      {Target::Arm64_32, "ios15"},
                                                                      {Target::Thumb, "ios10"},
                                                                      {Target::X86_64, "macos12"},
                                                                      {Target::I386, "ios15"}}));
  CAPTURE(info(target).name, release);
  const Run run = runSpike(target, release);
  // The return-address design still has the last in its slot.
  const int pooled = run.platform.design() == Design::ReturnAddress ? 299 : 300;
  const std::string text = reportAsText(run, {});
  CHECK(text.find("spike.m:") == text.find("spike.m:3"));
  CHECK_THAT(text, Has("out-parameter") && Has("the loop at spike.m:9") && !Has("ARC"));
  CHECK(foldedStacks(run) == fmt::format("main;load;check {}\n", pooled));

  const json report = jsonOf(run);
  CHECK(report["peak"]["pool_entries"] == pooled + 1);
  CHECK(report["peak"]["live_objects"] == 300);
  const json& worst = report["call_sites"][0];
  CHECK(worst["site"]["line"] == 3);
  CHECK(worst["totals"]["pooled"] == pooled);
  CHECK(worst["examples"][0]["number"] == 1202);
  REQUIRE(report["pool_at_peak"].size() == 1);
  CHECK(report["pool_at_peak"][0]["class"] == "NSError");
  CHECK(report["pool_at_peak"][0]["push"]["line"] == 7);
}

TEST_CASE("what a method of Foundation pools counts at the program's call of it") {
  const auto [target, release, level] =
      GENERATE(table<Target, const char*, const char*>({{Target::Arm64, "ios17", "0"},
                                                        {Target::Arm64, "ios15", "s"},
                                                        {Target::X86_64, "macos12", "s"}}));
  CAPTURE(info(target).name, release, level);
  const RunOptions options = under(release);
  const InputFile file{"rows.m", R"(__attribute__((noinline)) id name(int i) {
  return [NSString stringWithFormat:@"the name of row %d", i]; }
__attribute__((noinline)) void parse(void) {
  for (int i = 0; i < 1100; i++) [name(i) length]; }
int main(void) { @autoreleasepool { parse();
  [NSString stringWithFormat:@"the number of rows is %d", 1100]; } })"};
  const Run run = elision::run(
      makeUnits({&file, 1}, {.target = target, .runtime = options.runtime, .optimisation = level}),
      options);
  const json sites = jsonOf(run)["call_sites"];
  CHECK(sites[0]["site"]["line"] == 2);
  CHECK(sites[0]["totals"]["pooled"] == 1100);
  CHECK(sites[0]["loop"]["line"] == 4);
  CHECK_THAT(foldedStacks(run), Has("main;parse;name;+[NSString stringWithFormat:] 1100\n"));
  CHECK_THAT(reportAsText(run, {}), !Has("outside the program") && !Has("distance"));
}

TEST_CASE("a spike in a for-in of a view controller names that loop, and the run loop's pool") {
  const Run run = runFiles({{"a.m", R"(#import <UIKit/UIKit.h>
@interface ViewController : UIViewController @end
@implementation ViewController
- (void)viewDidLoad {
  NSMutableArray *rows = [NSMutableArray new];
  for (int i = 0; i < 1100; i++) [rows addObject:@""];
  for (id row in rows) {
    [NSString stringWithFormat:@"the name of a row: %@", row];
  }
}
@end)"}},
                           Target::Arm64);
  CHECK_THAT(reportAsText(run, {}), Has("the loop at a.m:7") && Has("a pool that a run loop"));
  CHECK(jsonOf(run)["pool_at_peak"][0]["in_pool"] == true);
}

/// `HERE` stands where the advice is to put a pool.
struct Mended {
  Mended(const std::string& source, Target target = Target::Arm64, const std::string& level = "0") {
    const auto runWith = [&](const std::string& pool) {
      const InputFile file{"a.m", source};
      return run(makeUnits({&file, 1}, {.target = target,
                                        .runtime = under("ios10").runtime,
                                        .optimisation = level,
                                        .clangFlags = {"-DHERE=" + pool}}),
                 under("ios10"));
    };
    const Run before = runWith("");
    mend = adviceFor(before, callSitesOf(before).at(0)).mend;
    const Run after = runWith("@autoreleasepool");
    CHECK(after.status == Status::Returned);
    CHECK(after.record.problems.empty());
    CHECK(before.record.profile.peak.poolEntries > 100);
    CHECK(after.record.profile.peak.poolEntries < 20);
  }

  std::string mend;
};

TEST_CASE("no pool is asked for in a function that passes an out-parameter on") {
  const Target target = GENERATE(Target::Arm64, Target::X86_64, Target::I386, Target::Thumb);
  CAPTURE(info(target).name);
  const Mended mended(R"(static void check(int row, NSError **e) {
  if (e) *e = [NSError errorWithDomain:@"d" code:row userInfo:nil]; }
static void retry(NSError **e, int row) {
  for (int i = 0; i < 2; i++) check(row, e); }
int main(void) { @autoreleasepool {
  for (int i = 0; i < 60; i++) HERE { NSError *e; retry(&e, i); [e code]; } } })",
                      target);
  CHECK_THAT(mended.mend, Has("the loop at a.m:6"));
}

TEST_CASE("where only such a function loops, the mend keeps the error alive") {
  const Run run = runFiles({{"a.m", R"(// -fno-objc-arc
static void check(NSError **e) {
  for (int i = 0; i < 110; i++) *e = [NSError errorWithDomain:@"d" code:i userInfo:nil]; }
int main(void) { NSError *e; check(&e); })"}},
                           Target::Arm64);
  const Advice advice = adviceFor(run, callSitesOf(run).at(0));
  CHECK_THAT(advice.mend, Has("the loop at a.m:3") && Has("only after the loop"));
  CHECK_THAT(advice.cause, Has("`__autoreleasing` out-parameter"));
  CHECK(advice.alternative.empty());
}

TEST_CASE("what a method returns to Foundation has its line, and a loop's condition is no body") {
  const Run run = runFiles({{"a.m", R"(@interface Row : NSObject @end
@implementation Row
- (NSString *)description { return [[NSString alloc] initWithFormat:@"the name of row %d", 1]; }
@end
int main(void) { @autoreleasepool { id row = [Row new]; int i = 0;
  while ([[NSString alloc] initWithFormat:@"%@", row] && i < 1100)
    i++; } })"}},
                           Target::Arm64);
  const std::string text = reportAsText(run, {});
  CHECK_THAT(text,
             Has(" pooled at -[Row description]+") && Has("3 | - (NSString *)") && !Has("besides"));
  CHECK_THAT(adviceFor(run, callSitesOf(run).at(0)).mend, Has("a.m:6") && Has("its condition"));
}

TEST_CASE("a loop is found through the table of a switch") {
  const Target target = GENERATE(Target::Arm64, Target::X86_64, Target::Thumb);
  CAPTURE(info(target).name);
  const Mended mended(R"(volatile int kind = 2, seen;
int main(void) { @autoreleasepool {
  for (int i = 0; i < 110; i++) HERE {
    switch (kind) {
    case 0: seen += 3; break;
    case 1: seen *= 5; break;
    case 2: [NSString stringWithFormat:@"the name of row %d", i]; break;
    case 3: seen ^= 7; break;
    case 4: seen -= i; break;
    } } } })",
                      target, GENERATE("0", "s"));
  CHECK_THAT(mended.mend, Has("the loop at a.m:3"));
}

TEST_CASE("a block or a recursion that stands for a loop is named") {
  CHECK_THAT(Mended(R"(int main(void) { @autoreleasepool {
  for (int pass = 0; pass < 2; pass++)
    dispatch_apply(60, dispatch_get_global_queue(0, 0), ^(size_t i) {
      HERE { [NSString stringWithFormat:@"the name of row %d", (int)i]; } }); } })")
                 .mend,
             Has("the block __main_block_invoke (a.m:3)"));
  CHECK_THAT(Mended(R"(static void walk(int depth) { HERE {
  [NSString stringWithFormat:@"the name of level %d", depth];
  if (depth > 0) { walk(depth - 1); walk(depth - 1); } } }
int main(void) { @autoreleasepool { walk(6); } })")
                 .mend,
             Has("walk (a.m:1), which calls itself"));
}

TEST_CASE("the copies of one call in the source are ranked together") {
  const Run run =
      runFiles({{"a.m", R"(#define NAME [NSString stringWithFormat:@"the name of row %d", i];
int main(void) { @autoreleasepool { for (int i = 0; i < 400; i++) {
  NAME
  NAME NAME } } })"}},
               Target::Arm64);
  const std::string text = reportAsText(run, {});
  CHECK(text.find("a.m:") == text.find("a.m:4"));
  CHECK_THAT(text, Has("800 pooled at") && Has("800 NSString") && !Has("besides"));
}

TEST_CASE("a queue's block has the queue's pool, and none of the main thread's frames") {
  const Run run = runFiles({{"a.m", R"(int main(void) {
  dispatch_queue_t queue = dispatch_queue_create("rows", NULL);
  dispatch_async(queue, ^{ [NSString stringWithFormat:@"the name of row %d", 1]; });
  dispatch_sync(queue, ^{}); })"}},
                           Target::Arm64);
  CHECK(foldedStacks(run) == "__main_block_invoke;+[NSString stringWithFormat:] 1\n");
  CHECK(jsonOf(run)["pool_at_peak"][0]["in_pool"] == true);
}

TEST_CASE("a pool in the loop that was named ends the spike, and no other is asked for") {
  const Run run = runSpike(Target::Arm64, "ios15", "@autoreleasepool");
  CHECK(run.record.profile.peak.poolEntries == 3);
  CHECK(run.record.profile.peak.liveObjects == 1);
  CHECK_THAT(reportAsText(run, {}), !Has("the loop") && !Has("@autoreleasepool around"));
}

TEST_CASE("the call sites are the same whatever is kept") {
  const json sites = jsonOf(runSpike(Target::Arm64, "ios17", "", "0", 0))["call_sites"];
  CHECK(sites == jsonOf(runSpike(Target::Arm64, "ios17", "", "0", 5000))["call_sites"]);
  CHECK(sites[0]["reasons"] == json{{"displaced", 299}, {"released-by-pop", 1}});
}

TEST_CASE("functions that were inlined are frames, and the loop is still found") {
  const Run run = runSpike(Target::Arm64, "ios15", "", "s");
  CHECK(foldedStacks(run) == "main;load;check 300\n");
  CHECK(run.program->locate(adviceFor(run, callSitesOf(run).at(0)).loop.value()).line == 9);
}

TEST_CASE("a stack goes on past a call from the runtime") {
  const Run run = runFiles({{"a.m", R"(// -fno-objc-arc
@interface A : NSObject @end
@implementation A
- (void)dealloc { [NSMutableArray array]; [super dealloc]; }
@end
static void churn(void) { [[A new] release]; }
int main(void) { churn(); })"}},
                           Target::Arm64, under("ios15"));
  CHECK_THAT(foldedStacks(run), Catch::Matchers::StartsWith("main;churn;-[A dealloc];+[NS"));
}

TEST_CASE("a handshake that can be repaired gets that as its mend") {
  const Run run = runAssembly(arm64Main("mov x19, #1100\nLagain:\nbl _make\nnop\nmov x29, x29\n"
                                        "bl _objc_retainAutoreleasedReturnValue\nbl _objc_release\n"
                                        "subs x19, x19, #1\nb.ne Lagain"),
                              Target::Arm64, under("ios15"));
  CHECK_THAT(adviceFor(run, callSitesOf(run).at(0)).mend, Has("Put `mov x29, x29`"));
  CHECK(foldedStacks(run) == "main;make 1100\n");
}

TEST_CASE("where the fault is the callee's, the loop is named as well") {
  const Run run = runAssembly(arm64Main("mov x19, #3\nLagain:\nbl _framed\n"
                                        "mov x29, x29\nbl _objc_retainAutoreleasedReturnValue\n"
                                        "bl _objc_release\nsubs x19, x19, #1\nb.ne Lagain") +
                                  "_framed:\nstp x29, x30, [sp, #-16]!\nmov x29, sp\n"
                                  "bl _elision_new\nbl _objc_autoreleaseReturnValue\n"
                                  "ldp x29, x30, [sp], #16\nret\n",
                              Target::Arm64, under("ios15"));
  const Advice advice = adviceFor(run, callSitesOf(run).at(0));
  CHECK_THAT(advice.mend, Has("last act"));
  CHECK_THAT(advice.alternative, Has("the loop that ends at main+"));
}

TEST_CASE("live bytes include what malloc holds") {
  const Run run = runFiles(
      {{"a.c", "int main(void) { free(malloc(1 << 20)); free(malloc(1 << 20)); }"}}, Target::Arm64);
  CHECK(run.record.profile.peak.liveBytes == 1 << 20);
}

TEST_CASE("compare, matrix and a scenario's ceiling see the peak") {
  const json compared = json::parse(elision({"compare", "pool-spike", "--json"}).out);
  CHECK(compared["differences"]["peak_pool_entries"] == 3 - 601);
  CHECK(compared["differences"]["peak_live_objects"] == 1 - 600);
  CHECK_THAT(elision({"matrix", "pool-spike", "--runtime", "ios15", "-O0"}).out,
             Has("peak 601 in pool") && Has("peak 3 in pool"));

  const Scratch scratch;
  scratch.write("s/arm64.s", arm64Main("bl _make\nbl _make"));
  for (const int ceiling : {1, 2}) {
    scratch.write("s/scenario.toml",
                  fmt::format("format = 1\ntitle = 't'\nruntime = 'ios15'\n[[expect]]\n"
                              "peak_at_most = {{ pool_entries = {} }}\n",
                              ceiling));
    CHECK(elision({"check", scratch.path("s")}).status == (ceiling < 2 ? 1 : 0));
  }
}

TEST_CASE("--profile writes the stacks, also over those of an earlier run") {
  const Scratch scratch;
  const std::string file = scratch.path("stacks.txt");
  for (const char* calls : {"bl _make", "bl _make\nbl _make"})
    REQUIRE(
        elision({"run", "-", "--runtime", "ios15", "--profile", file}, arm64Main(calls)).status ==
        0);
  CHECK(contentOf(file) == "main;make 2\n");
}

TEST_CASE("streamed JSON is what dumping the whole would give") {
  RunOptions options = under("ios15");
  options.traceLimit = 100;
  const Run run = runAssembly(arm64Main("bl _make\nbl _make\nbl __objc_autoreleasePoolPrint"),
                              Target::Arm64, options);
  const std::string text = reportAsJsonText(run, true);
  CHECK(text == nlohmann::ordered_json::parse(text).dump(2) + '\n');
  CHECK(json::parse(text)["handshakes"][1]["object"] == 2);
}

TEST_CASE("a verdict says so where it is inferred") {
  const std::string thumb = ".thumb\n.thumb_func\n_main:\npush {r7, lr}\nbl _elision_new\n"
                            "bl _objc_autorelease\npop {r7, pc}\n";
  for (const auto& [release, isInferred] : {std::pair("ios5", true), {"ios6", false}}) {
    const Run run = runAssembly(thumb, Target::Thumb, under(release));
    CHECK((reportAsText(run, {}).find("1 pooled (inferred)") != std::string::npos) == isInferred);
    CHECK(jsonOf(run)["inferred"] == isInferred);
  }
}

TEST_CASE("the SDK that an input states decides how the pool coalesces") {
  const auto [directive, entries] = GENERATE(table<std::string, std::size_t>({
      {"", 3},
      {".build_version ios, 12, 0", 3},
      {".build_version ios, 12, 0 sdk_version 14, 0", 3},
      {".build_version ios, 12, 0\tsdk_version 13, 7", 5},
      {".build_version macos, 10, 15 sdk_version 10, 15, 6", 5},
      {".build_version macos, 10, 15 sdk_version 11, 0", 3},
      {".ios_version_min 9, 0 sdk_version 12, 1", 5},
  }));
  const std::string both = "mov x0, x19\nbl _objc_retainAutorelease\n"
                           "mov x0, x20\nbl _objc_retainAutorelease\n";
  const Run run = runAssembly(directive + '\n' +
                                  arm64Main("bl _objc_autoreleasePoolPush\nbl _elision_new\n"
                                            "mov x19, x0\nbl _elision_new\nmov x20, x0\n" +
                                            both + both),
                              Target::Arm64, under("ios15"));
  CAPTURE(directive);
  CHECK(run.record.pool.size() == entries);
}

} // namespace
} // namespace elision::test
