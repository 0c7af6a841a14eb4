// Who holds the peak's bytes, and what a mend gives. A tried mend is held against the same program
// with an @autoreleasepool written into its source, in the place of HERE.
#include "elision/tests/emulator/run_fixture.h"
#include "elision/tests/support/process.h"
#include "elision/tests/tools/report/json_text.h"
#include "elision/tools/report/text_report.h"

#include <nlohmann/json.hpp>

namespace elision::test {
namespace {

struct PeakBuild {
  Target target = Target::Arm64;
  std::string level = "0";
  std::string release = "ios17";
};

std::vector<PeakBuild> everyPeakBuild() {
  std::vector<PeakBuild> builds;
  for (const char* level : {"0", "2"})
    for (const auto& [target, release] : {std::pair(Target::Arm64, "ios17"),
                                          {Target::Arm64_32, "ios15"},
                                          {Target::Arm, "ios10"},
                                          {Target::Thumb, "ios10"},
                                          {Target::X86_64, "macos13"},
                                          {Target::I386, "ios10"}})
      builds.push_back({target, level, release});
  return builds;
}

std::vector<PeakBuild> somePeakBuilds() {
  return {{Target::Arm64, "0", "ios17"},
          {Target::Arm64, "2", "ios15"},
          {Target::Thumb, "2", "ios10"},
          {Target::X86_64, "2", "macos13"}};
}

struct Studied {
  explicit Studied(const std::string& source, const PeakBuild& build = {},
                   const std::string& flag = "-DHERE=", Study study = Study::Always) {
    RunOptions options = under(build.release);
    options.study = study;
    const InputFile file{"a.m", source};
    const Run run = elision::run(makeUnits({&file, 1}, {.target = build.target,
                                                        .runtime = options.runtime,
                                                        .optimisation = build.level,
                                                        .clangFlags = {flag}}),
                                 options);
    text = reportAsText(run, {});
    report = nlohmann::json::parse(reportAsJsonText(run));
    for (const nlohmann::json& each : report["call_sites"])
      if (site.is_null() || (site["loop"].is_null() && !each["loop"].is_null()))
        site = each;
    live = report["live_at_peak"];
    if (study == Study::Never)
      return;
    std::uint64_t bytes = 0;
    for (const nlohmann::json& part : live)
      bytes += part["bytes"].get<std::uint64_t>();
    CHECK(bytes == report["peak"]["live_bytes"]);
  }

  std::string text;
  nlohmann::json report, site, live;
};

/// Returns the site that pooled most, of those whose mend is a pool.
nlohmann::json triedAsWritten(const std::string& source, const PeakBuild& build,
                              const std::string& flag = "-DHERE=@autoreleasepool") {
  CAPTURE(info(build.target).name, build.level, source);
  const Studied before(source, build);
  const nlohmann::json written = Studied(source, build, flag, Study::Never).report;
  CAPTURE(before.text);
  const nlohmann::json& tried = before.site["mend_tried"];
  REQUIRE(tried.is_object());
  CHECK(before.report["problems"].empty());
  CHECK(tried["safe"] == written["problems"].empty());
  if (written["problems"].empty()) {
    CHECK(tried["pool_entries"] == written["peak"]["pool_entries"]);
    CHECK(tried["live_bytes"] == written["peak"]["live_bytes"]);
    CHECK(tried["same_output"] == (before.report["log"] == written["log"]));
  } else {
    CHECK(tried["problems"] == nlohmann::json::array({written["problems"][0]["kind"]}));
    CHECK_THAT(before.site["mend"].get<std::string>(),
               Has("First keep") && !Has("@autoreleasepool"));
  }
  return before.site;
}

/// Without ARC, so that each object waits in a pool on every target.
std::string manualProgram(const std::string& rest) {
  return R"(// -fno-objc-arc
@interface Row : NSObject { @public int n; } @end
@implementation Row
- (void)dealloc { n = -1; [super dealloc]; }
@end
volatile int limit = 150, stop = 120, seen;
__attribute__((noinline)) Row *make(int n) { Row *r = [[Row new] autorelease]; r->n = n; return r; }
)" + rest +
         "\nint main(void) { @autoreleasepool { work(); work(); } }";
}

TEST_CASE("the errors of a spike are the pool's, and its mend gives what a real pool gives") {
  const PeakBuild build = GENERATE(from_range(everyPeakBuild()));
  CAPTURE(info(build.target).name, build.level);
  std::string source = contentOf(casePath("profile/spike.m"));
  source.replace(source.find("50000"), 5, "500").replace(source.find("3000"), 4, "0");
  const nlohmann::json site = triedAsWritten(source, build, "-DFIX");
  CHECK(site["mend_tried"]["live_objects"] <= 3);
  CHECK(site["loop"]["line"] == 12);
}

TEST_CASE("few large objects rank above many small ones") {
  const PeakBuild build = GENERATE(from_range(everyPeakBuild()));
  CAPTURE(info(build.target).name, build.level);
  const Studied run(contentOf(casePath("profile/bytes-not-entries.m")), build);
  CHECK(run.live[0]["class"] == "NSMutableData");
  CHECK(run.live[0]["held_by"] == "pool");
  CHECK(run.live[0]["objects"] == 200);
  CHECK(run.live[0]["bytes"] >= 200 * 256 * 1024);
  CHECK(run.live[0]["site"]["line"] == 1);
  CHECK_THAT(run.text, Has("The pool is the cause"));
  CHECK(run.text.find("(a.m:1) [") < run.text.find("(a.m:5) ["));
  CHECK_THAT(run.text, Has("the loop at a.m:6"));
}

TEST_CASE("a cache that grows is named first, and the pool is not blamed") {
  const PeakBuild build = GENERATE(from_range(everyPeakBuild()));
  CAPTURE(info(build.target).name, build.level);
  const Studied run(contentOf(casePath("profile/cache-grows.m")), build);
  CHECK(run.live[0]["class"] == "NSMutableData");
  CHECK(run.live[0]["held_by"] == "program");
  CHECK(run.live[0]["objects"] == 2000);
  CHECK(run.live[0]["bytes"] >= 2000 * 16384);
  CHECK(run.live[0]["site"]["line"] == 6);
  CHECK_THAT(run.live[0]["holder"].get<std::string>(),
             Has("the variable cache, through the NSMutableArray") && Has("a.m:3"));
  CHECK(run.text.find("The pool is not the cause") < run.text.find("a.m:"));
}

TEST_CASE("a pool keeps what its objects own, unless the program holds that too") {
  const Studied run(R"(// -fno-objc-arc
static id kept;
int main(void) { @autoreleasepool { for (int i = 0; i < 10; i++) {
  NSMutableArray *box = [NSMutableArray array];
  id data = [[NSMutableData alloc] initWithLength:1 << 16];
  [box addObject:data]; [box addObject:data];
  if (i == 0) kept = data; else [data release]; } } })");
  CHECK(run.live[0]["held_by"] == "pool");
  CHECK(run.live[0]["objects"] >= 8);
  CHECK(run.live[1]["held_by"] == "program");
  CHECK(run.site["site"]["line"] == 4);
  CHECK(run.site["bytes_at_peak"] >= 8 << 16);
  CHECK(run.site["bytes_at_peak"] < 10 << 16);
}

TEST_CASE("each kind of root is named") {
  const auto [body, cls, holder] = GENERATE(table<std::string, std::string, std::string>({
      {"id local = BIG; [NSObject new];", "NSMutableData", "a local variable"},
      {"static id own; own = BIG;", "NSMutableData", "the static variable own of main"},
      {"CFBridgingRetain(BIG);", "NSMutableData", "a reference that is never released"},
      {"{ id a = [NSMutableArray new]; [a addObject:a]; [a addObject:BIG]; } malloc(4096);",
       "NSMutableData", "a retain cycle, through the NSMutableArray"},
      {"objc_setAssociatedObject([NSObject class], \"\", BIG, OBJC_ASSOCIATION_RETAIN);",
       "NSMutableData", "an association"},
      {"block = malloc(16); *block = malloc(1 << 16); [NSObject new];", "(malloc)",
       "the variable block"},
      {"id data = BIG; [data setLength:1 << 20];", "NSMutableData", "a local variable"},
  }));
  const Studied run("#import <objc/runtime.h>\n#define BIG [[NSMutableData alloc] initWithLength:1 "
                    "<< 16]\nvoid **block;\nint main(void) { " +
                    body + " }");
  CAPTURE(body, run.live.dump());
  CHECK(run.live[0]["class"] == cls);
  CHECK(run.live[0]["held_by"] == "program");
  CHECK(10 * run.live[0]["bytes"].get<int>() > 9 * run.report["peak"]["live_bytes"].get<int>());
  CHECK_THAT(run.live[0]["holder"].get<std::string>(), Has(holder));
}

TEST_CASE("a tried pool ends where a written one does, however the turn is left") {
  const PeakBuild build = GENERATE(from_range(somePeakBuilds()));
  const auto [work, isSafe] = GENERATE(table<std::string, bool>({
      {R"(void work(void) {
  for (int i = 0; i < limit; i++) HERE {
    Row *r = make(i);
    if (i % 3) continue;
    if (i == stop) { NSLog(@"%d", r->n); [r hash]; break; }
  }
  seen++; })",
       true},
      {R"(int work(void) {
  for (int i = 0; i < limit; i++) HERE {
    Row *r = make(i);
    if (i == stop) { NSLog(@"%d", r->n); return r->n; }
  }
  return 0; })",
       true},
      {R"(void work(void) { Row *found = nil;
  for (int i = 0; i < limit; i++) HERE {
    make(i);
    if (i == stop) { found = make(0); break; }
  }
  NSLog(@"%d", found->n); })",
       false},
      {R"(void work(void) { Row *last = nil; int i = 0;
  while (1) HERE {
    last = make(i);
    if (++i == stop) break;
  }
  NSLog(@"%@", [last class]); })",
       false},
      {R"(void work(void) { Row *before = nil;
  for (int i = 0; i < limit; i++) HERE {
    if (before) seen += before->n;
    before = make(i);
  } })",
       false},
      {R"(void work(void) {
  for (int i = 0; i < limit / 50; i++)
    for (int j = 0; j < limit; j++) HERE {
      seen += make(j)->n;
    }
  seen++; })",
       true},
      {R"(void walk(int depth) {
  for (int i = 0; i < depth * limit / 75; i++) HERE {
    Row *r = make(i);
    walk(depth - 1);
    seen += r->n;
  }
  seen++; }
void work(void) { walk(3); })",
       true},
      {R"(void work(void) {
  for (Row *r = make(0); r->n < limit; r = ++seen % 3 ? r : make(r->n + 1)) HERE {
    make(1);
  }
  seen++; })",
       true},
  }));
  CHECK(triedAsWritten(manualProgram(work), build)["mend_tried"]["safe"] == isSafe);
}

TEST_CASE("a pool is tried in a for-in, a block, a recursion and on several threads") {
  const PeakBuild build = GENERATE(from_range(somePeakBuilds()));
  const std::string work = GENERATE(
      R"(void work(void) { id all = [[NSMutableArray alloc] init];
  for (int i = 0; i < limit; i++) [all addObject:@""];
  for (id each in all) HERE {
    seen += make(1)->n;
  }
  [all release]; })",
      R"(void work(void) {
  dispatch_apply(limit, dispatch_get_global_queue(0, 0), ^(size_t i) { HERE { seen += make(1)->n; } });
  seen++; })",
      R"(__attribute__((noinline)) void walk(int depth) { HERE {
  Row *r = make(depth);
  if (depth > 0) { walk(depth - 1); walk(depth - 1); }
  seen += r->n; } }
void work(void) { walk(6); })",
      R"(void work(void) { dispatch_group_t group = dispatch_group_create();
  for (int t = 0; t < 2; t++) dispatch_group_async(group, dispatch_get_global_queue(0, 0), ^{
    for (int i = 0; i < limit; i++) HERE {
      Row *r = make(i); usleep(10); seen += r->n;
    }
    seen++; });
  dispatch_group_wait(group, DISPATCH_TIME_FOREVER); dispatch_release(group); })");
  CHECK(triedAsWritten(manualProgram(work), build)["mend_tried"]["safe"] == true);
}

TEST_CASE("no pool is advised where an error must outlive its turn") {
  const nlohmann::json site = triedAsWritten(R"(static void check(NSError **e) {
  for (int i = 0; i < 110; i++) HERE {
    *e = [NSError errorWithDomain:@"d" code:i userInfo:nil];
  } }
int main(void) { @autoreleasepool { NSError *e; check(&e); NSLog(@"%d", (int)e.code); } })",
                                             {});
  CHECK_THAT(site["mend"].get<std::string>(), Has("the NSError that is made at") && Has("a.m:5"));
}

TEST_CASE("a pool that clears a weak reference is told by the output") {
  const std::string source = R"(int main(void) { @autoreleasepool { __weak id last;
  for (int i = 0; i < 110; i++) HERE {
    __autoreleasing id each = [NSObject new]; last = each;
  }
  NSLog(@"%s", last ? "alive" : "gone"); } })";
  CHECK(triedAsWritten(source, {})["mend_tried"]["same_output"] == false);
}

TEST_CASE("a mend that cannot be tried says why") {
  const Studied run(manualProgram(R"(void work(void) { int i = 0;
  if (seen) goto middle;
  for (; i < limit; i++) { make(i);
middle: seen = 0; } })"));
  CHECK(run.site["mend_tried"].is_null());
  CHECK_THAT(run.site["mend_obstacle"].get<std::string>(), Has("more than one place"));
}

TEST_CASE("a broken site is tried as repaired, in each design") {
  const std::string release = GENERATE("ios8", "ios15", "ios17");
  const auto reportOf = [&](const std::string& gap, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"run", "-", "--json", "--runtime", release});
    return nlohmann::json::parse(
        elision(flags, arm64Main("mov x19, #100\nLagain:\nbl _make\n" + gap +
                                 "mov x29, x29\nbl _objc_retainAutoreleasedReturnValue\n"
                                 "bl _objc_release\nsubs x19, x19, #1\nb.ne Lagain"))
            .out);
  };
  const nlohmann::json broken = reportOf("nop\n");
  const nlohmann::json& tried = broken["call_sites"][0]["mend_tried"];
  CHECK(broken["pool_at_peak"][0]["entries"] == 100);
  CHECK(tried["pool_entries"] == 0);
  CHECK(tried["live_bytes"] == reportOf("")["peak"]["live_bytes"]);
  CHECK(tried["problems"].empty());
  CHECK(reportOf("nop\n", {"--no-try"})["call_sites"][0]["mend_tried"].is_null());
}

TEST_CASE("a run is made again only where that is asked for") {
  const Studied run(contentOf(casePath("profile/bytes-not-entries.m")), {},
                    "-DHERE=", Study::Never);
  CHECK(run.live.is_null());
  CHECK(run.site["mend_tried"].is_null());
  CHECK_THAT(run.text, Has("Give the loop") && !Has("tried"));
}

} // namespace
} // namespace elision::test
