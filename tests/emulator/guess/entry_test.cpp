// One function by itself: how it is named, who calls it, and the replay of one of its sites.
#include "elision/tests/emulator/run_fixture.h"

namespace elision::test {
namespace {

RunOptions entering(const std::string& entry, std::optional<Caller> caller = std::nullopt,
                    std::string_view release = "ios16") {
  RunOptions options = under(release);
  options.entry = entry;
  options.caller = caller;
  return options;
}

const std::string getters =
    "_good:\nstp x29, x30, [sp, #-16]!\nbl _elision_new\nldp x29, x30, [sp], #16\n"
    "b _objc_autoreleaseReturnValue\n"
    "_called:\nstp x29, x30, [sp, #-16]!\nbl _elision_new\nbl _objc_autoreleaseReturnValue\n"
    "ldp x29, x30, [sp], #16\nret\n"
    "_owned:\nstp x29, x30, [sp, #-16]!\nbl _good\nmov x29, x29\n"
    "bl _objc_retainAutoreleasedReturnValue\nldp x29, x30, [sp], #16\nret\n"
    "_number:\nmov x0, #42\nret\n"
    "_nothing:\nstp x29, x30, [sp, #-16]!\nbl _elision_new\nldp x29, x30, [sp], #16\n"
    "b _objc_release\n"
    "_spills:\nstp x29, x30, [sp, #-32]!\nbl _good\nstr x0, [sp, #16]\nmov x29, x29\n"
    "ldr x0, [sp, #16]\nbl _objc_retainAutoreleasedReturnValue\nbl _objc_release\n"
    "ldp x29, x30, [sp], #32\nret\n";

Run runGetter(const RunOptions& options) {
  return runAssembly(getters, Target::Arm64, options);
}

TEST_CASE("a caller under ARC tells a sound callee from one that calls its offer") {
  CHECK(reasonsOf(runGetter(entering("good", Caller::Arc))) == "return-address");
  CHECK(reasonsOf(runGetter(entering("good", Caller::Arc, "ios15"))) == "marker");
  CHECK(reasonsOf(runGetter(entering("called", Caller::Arc))) == "offer-not-tail-called");
  CHECK(reasonsOf(runGetter(entering("called", Caller::Arc, "ios15"))) == "offer-not-tail-called");
  CHECK(reasonsOf(runGetter(entering("good", Caller::Manual, "ios15"))) == "no-accept");
}

TEST_CASE("the caller's site is intact on every processor, even before its stubs are bound") {
  const Target target =
      GENERATE(Target::Arm64e, Target::Arm64_32, Target::Thumb, Target::Arm, Target::X86_64);
  const Run run = runFiles({{"test.m", "id get(void) { return [NSObject new]; }"}}, target,
                           entering("get", Caller::Arc, "ios13"), "s");
  CHECK(endOf(run) == "returned");
  CHECK(run.record.totals[Outcome::Elided] == 1);
}

TEST_CASE("the caller takes neither a number nor a freed object for a result") {
  for (const char* entry : {"number", "nothing"})
    CHECK(endOf(runGetter(entering(entry, Caller::Arc))) == "returned");
}

TEST_CASE("what an entry returns is no leak, and an offer to nobody suggests a caller") {
  const auto suggests = [](const Run& run) {
    return std::ranges::any_of(run.notes, [](const std::string& note) {
      return note.find("--caller arc") != std::string::npos;
    });
  };
  const Run owned = runGetter(entering("owned"));
  CHECK(endOf(owned) == "returned");
  CHECK(!suggests(owned));
  CHECK(endOf(runGetter(entering("owned", Caller::Arc))) == "returned");
  CHECK(suggests(runGetter(entering("good"))));
  CHECK(suggests(runGetter(entering("called"))));
  CHECK(!suggests(runGetter(entering("good", Caller::Manual))));
}

TEST_CASE("an entry is named by method, by demangled name or by address") {
  const std::vector<Unit> units = makeUnits(std::array{InputFile{"test.mm", R"(
@interface Bed : NSObject @end
@implementation Bed @end
@implementation Bed (Water)
- (void)water { NSLog(@"%@", [self class]); }
@end
namespace garden {
void dig(int) { NSLog(@"int"); }
void dig(char) { NSLog(@"char"); }
void rake() { NSLog(@"rake"); }
})"}},
                                            {});
  const auto logOf = [&](const std::string& entry) {
    return run(units, entering(entry)).log.at(0);
  };
  CHECK(logOf("-[Bed water]") == "Bed");
  CHECK(logOf("0x0") == "Bed");
  CHECK(logOf("garden::rake") == "rake");
  CHECK(logOf("garden::dig(char)") == "char");
  CHECK_THROWS_WITH(logOf("garden::dig"), Has("2 functions") && Has("garden::dig(int)"));
  CHECK_THROWS_WITH(logOf("water"), Has("nearest names are: -[Bed(Water) water]"));
  CHECK_THROWS_WITH(logOf("0x99999"), Has("no code at 0x99999"));
}

TEST_CASE("one site is replayed alone, by the address of its accept") {
  const auto replay = [](std::uint64_t address) {
    RunOptions options = under("ios15");
    options.site = Address{address};
    return runGetter(options);
  };
  const Run intact = replay(0x30);
  CHECK(reasonsOf(intact) == "marker");
  CHECK(intact.standIns == std::vector<std::string>{"good"});
  CHECK(reasonsOf(replay(0x68)) == "late-marker");
  CHECK_THROWS_WITH(replay(0x64), Has("the nearest is at 0x68"));
}

} // namespace
} // namespace elision::test
