// The sweep command, and one function or site of a linked file, as a user runs them.
#include "elision/tests/support/catch.h"
#include "elision/tests/support/process.h"

#include <nlohmann/json.hpp>

#include <regex>

namespace elision::test {
namespace {

using nlohmann::json;

json rowOf(const json& report, const std::string& name) {
  for (const json& row : report["functions"])
    if (row["name"] == name)
      return row;
  FAIL("no row for " << name);
  return {};
}

const char* const garden = R"(
typedef signed char BOOL;
__attribute__((objc_root_class)) @interface NSObject { Class isa; }
+ (instancetype)new;
@end
@interface Hose : NSObject
- (BOOL)isDry; - (int)kind; - (unsigned long)count;
- (id)a; - (id)b; - (id)c; - (id)d; - (id)e;
@end
@interface Bed : NSObject { Hose *hose; id plant; } @end
void use(id); void note(int); void abort(void);
void objc_exception_throw(id) __attribute__((noreturn));
typedef struct { long rows, others[4]; } Plot;
@protocol Watered @end
int verbose;
__attribute__((noinline)) static void insist(Hose *hose) { if ([hose isDry]) note(1); abort(); }
@implementation Bed
+ (void)load { use([(Hose *)[Hose new] a]); }
- (id)plant { return plant; }
- (void)either { if ([hose isDry]) use([hose a]); else { note(1); use([hose b]); note(2); } }
- (void)choose {
  switch ([hose kind]) {
  case 0: use([hose a]); note(7); break;
  case 1: note(1); use([hose b]); break;
  case 2: use([hose c]); use(self); break;
  case 3: use([hose d]); use(plant); break;
  case 4: use([hose e]); note(4); note(4); break;
  }
}
- (void)each { for (unsigned long i = 0; i < [hose count]; ++i) if ([hose isDry]) use([hose a]); }
- (void)quiet { if (verbose) use([hose a]); }
- (void)afterHelper { void (*volatile helper)(Hose *) = insist; helper(hose); use([hose a]); }
- (void)steeply:(double)slope { if (slope > 2) use([hose a]); }
- (Plot)plot { return (Plot){[[self plant] count]}; }
- (id)protocols { id protocol = @protocol(Watered); use(protocol); return protocol; }
- (id)abstract { objc_exception_throw(0); }
- (void)concrete { use([self abstract]); }
- (void)weakly { __weak id watcher = plant; use([hose a]); use(watcher); }
@end
)";

/// A dylib without its local symbols.
std::string linkGarden(const Scratch& scratch, const std::string& arch, const std::string& level) {
  const std::string system = arch == "x86_64" ? "macos" : "ios";
  REQUIRE(execute({"clang-19", "--target=" + arch + "-apple-" + system + "13", "-fobjc-arc",
                   "-fobjc-arc-exceptions", level, "-w", "-c", "-o", scratch.path("garden.o"),
                   scratch.write("garden.m", garden)})
              .status == 0);
  REQUIRE(execute({"ld64.lld-19", "-arch", arch, "-platform_version", system, "13", "13", "-dylib",
                   "-x", "-undefined", "dynamic_lookup", "-o", scratch.path("garden.dylib"),
                   scratch.path("garden.o")})
              .status == 0);
  return scratch.path("garden.dylib");
}

TEST_CASE("a sweep reaches every accept that invented values guard") {
  const auto [arch, level] = GENERATE(table<std::string, std::string>(
      {{"arm64", "-O0"}, {"arm64", "-O2"}, {"x86_64", "-O2"}, {"x86_64", "-O0"}}));
  CAPTURE(arch, level);
  const Scratch scratch;
  const Finished swept = elision({"sweep", linkGarden(scratch, arch, level), "--json"});
  REQUIRE(swept.status == 0);
  const json report = json::parse(swept.out);
  for (const auto& [name, accepts] : std::map<std::string, std::size_t>{{"either", 2},
                                                                        {"choose", 5},
                                                                        {"each", 1},
                                                                        {"afterHelper", 1},
                                                                        {"steeply:", 1},
                                                                        {"plot", 1},
                                                                        {"concrete", 1}}) {
    const json row = rowOf(report, "-[Bed " + name + "]");
    CAPTURE(row.dump());
    CHECK(row["status"] == "returned");
    CHECK(row["sites"].size() == accepts);
    CHECK(row["unreached"].empty());
    for (const json& site : row["sites"])
      CHECK(site["supposed"] == false);
  }
  // The program's own flag is off.
  CHECK(rowOf(report, "-[Bed quiet]")["sites"].at(0)["supposed"] == true);
  CHECK(report["accepts"]["supposed"] == 1);
  CHECK(report["accepts"]["reached"] == report["accepts"]["total"]);
  CHECK(rowOf(report, "-[Bed protocols]")["guessed"].empty());
  CHECK(rowOf(report, "-[Bed protocols]")["status"] == "returned");
  CHECK(rowOf(report, "-[Bed abstract]")["stop"]["never_returns"] == true);
  CHECK(rowOf(report, "-[Bed plant]")["totals"]["elided"] == 1);
}

TEST_CASE("a switch is steered though other work stands before its jump") {
  const auto [arch, dispatch, accept, leave] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"arm64",
            "stp x29, x30, [sp, #-16]!\n bl _kind\n and x0, x0, #1\n adr x11, Ltable\n"
            "ldrsw x9, [x11, x0, lsl #2]\n add x10, x11, x9\n mov x9, x11\n mov x8, #1\n br x10\n",
            "bl _make\n mov x29, x29\n bl _objc_unsafeClaimAutoreleasedReturnValue\n",
            "ldp x29, x30, [sp], #16\n ret\n"},
           {"x86_64",
            "pushq %rbp\n callq _kind\n andl $1, %eax\n leaq Ltable(%rip), %rcx\n"
            "movslq (%rcx,%rax,4), %rdx\n addq %rcx, %rdx\n leaq Ltable(%rip), %rax\n jmpq *%rdx\n",
            "callq _make\n movq %rax, %rdi\n callq _objc_unsafeClaimAutoreleasedReturnValue\n",
            "popq %rbp\n retq\n"}}));
  CAPTURE(arch);
  const Scratch scratch;
  const std::string text = ".globl _choose\n_choose:\n" + dispatch + "Lnone:\n" + leave +
                           "Lone:\n" + accept + leave +
                           "Ltable:\n .long Lnone - Ltable, Lone - Ltable\n";
  REQUIRE(execute({"clang-19", "--target=" + arch + "-apple-macos13", "-c", "-o",
                   scratch.path("choose.o"), scratch.write("choose.s", text)})
              .status == 0);
  const json report = json::parse(elision({"sweep", scratch.path("choose.o"), "--json"}).out);
  CHECK(report["accepts"]["total"] == 1);
  CHECK(report["accepts"]["reached"] == 1);
}

TEST_CASE("a replayed site and a sweep agree with the scan") {
  const std::string arch = GENERATE("arm64", "x86_64");
  const Scratch scratch;
  const std::string binary = linkGarden(scratch, arch, "-O0");
  const json scan = json::parse(elision({"scan", binary, "--json"}).out);
  const json swept = json::parse(elision({"sweep", binary, "--json"}).out);
  std::map<std::string, std::string> outcomes;
  for (const json& row : swept["functions"])
    for (const json& site : row["sites"])
      outcomes[site["address"]] = site["outcome"];
  REQUIRE(scan["totals"]["broken"] > 0);
  for (const json& finding : scan["slices"][0]["sites"]) {
    const std::string address = finding["address"];
    const json replay = json::parse(elision({"run", binary, "--site", address, "--json"}).out);
    REQUIRE(replay["handshakes"].size() == 1);
    CHECK(replay["handshakes"][0]["reason"] == finding["reason"]);
    CHECK(replay["handshakes"][0]["accept_site"]["address"] == address);
    if (finding["verdict"] == "broken")
      CHECK(outcomes[address] == "pooled");
  }
  const json getter =
      json::parse(elision({"run", binary, "--entry", "-[Bed plant]", "--json"}).out);
  CHECK(getter["totals"]["elided"] == 1);
  CHECK(getter["handshakes"].size() == 1);
  CHECK_THAT(getter["notes"].dump(), Has("handshakes, 1 in all, are left out"));
  // The invented slope is zero, and the accept lies on the other side.
  CHECK(json::parse(elision({"run", binary, "--entry", "-[Bed steeply:]", "--json"})
                        .out)["totals"]["elided"] == 1);
}

TEST_CASE("a replayed site has one handshake, though another call comes before its accept") {
  const Scratch scratch;
  const std::string path =
      scratch.write("between.s", "_f: callq _make\nmovq %rax, %r15\ncallq *%r14\nmovq %r15, %rdi\n"
                                 "callq _objc_retainAutoreleasedReturnValue\ncallq _make\nretq\n");
  const json site = json::parse(elision({"scan", path, "--json"}).out)["slices"][0]["sites"][0];
  const json replay = json::parse(elision({"run", path, "--site", site["address"], "--json"}).out);
  REQUIRE(replay["handshakes"].size() == 1);
  CHECK(replay["handshakes"][0]["reason"] == site["reason"]);
}

TEST_CASE("a sweep keeps the program's doing apart from that of the guesses") {
  const Scratch scratch;
  const std::string path = scratch.write("mixed.s", R"(
.macro enter
  stp x19, x30, [sp, #-16]!
.endm
.macro leave
  ldp x19, x30, [sp], #16
  ret
.endm
_twice: enter
  bl _elision_new
  mov x19, x0
  bl _objc_release
  mov x0, x19
  bl _objc_release
  leave
_leaks: enter
  bl _elision_new
  mov x0, #0
  leave
_null: mov x8, #0
  ldr x0, [x8]
  ret
_spins: b _spins
_wild: ldr x8, [x0]
  lsl x8, x8, #8
  ldr x0, [x8]
  ret
_traps: cbz x0, 1f
  brk #1
1: brk #2
_dead: enter
  mov w8, #0
  cbz w8, 1f
  bl _make
  mov x29, x29
  bl _objc_retainAutoreleasedReturnValue
1: leave
.macro take
  bl _make
  mov x29, x29
  bl _objc_retainAutoreleasedReturnValue
.endm
_decoy: enter
  cbz x0, 1f
  take
  b 2f
1: mov w8, #0
  cbz w8, 2f
  take
  take
2: leave
_$s5throw: enter
  bl _elision_new
  mov x21, x0
  mov x0, #0
  leave
_$s6append: enter
  bl _elision_new
  stp xzr, x0, [sp, #-16]!
  mov x0, sp
  bl _swift_arrayInitWithTakeFrontToBack
  add sp, sp, #16
  leave
_lent: enter
  bl _elision_new
  mov x19, x0
  bl _keep
  mov x0, x19
  bl _objc_release
  mov x0, x19
  bl _objc_retain
  leave
_first: adrp x8, _count@PAGE
  ldr w9, [x8, _count@PAGEOFF]
  cbnz w9, _null
  str w8, [x8, _count@PAGEOFF]
  ret
_second: b _first
.data
_count: .long 0
)");
  const Finished swept = elision({"sweep", path, "--json", "--max-steps", "5000"});
  CHECK(swept.status == 1);
  const json report = json::parse(swept.out);
  CHECK(rowOf(report, "twice")["problems"][0]["kind"] == "over-release");
  CHECK(rowOf(report, "leaks")["problems"][0]["kind"] == "leak");
  CHECK(rowOf(report, "null")["status"] == "fault");
  CHECK(rowOf(report, "null")["stop"]["guessed"] == false);
  CHECK(rowOf(report, "spins")["status"] == "limit");
  CHECK(rowOf(report, "wild")["status"] == "returned");
  CHECK(rowOf(report, "null")["stop"]["never_returns"] == false);
  CHECK(rowOf(report, "traps")["stop"]["never_returns"] == true);
  CHECK(rowOf(report, "dead")["unreached"].size() == 1);
  CHECK(rowOf(report, "decoy")["unreached"].size() == 2);
  // Swift throws in x21, and hands things over in memory.
  CHECK(rowOf(report, "$s5throw")["problems"].empty());
  CHECK(rowOf(report, "$s6append")["problems"].empty());
  CHECK(rowOf(report, "lent")["problems"].empty());
  CHECK(rowOf(report, "lent")["guessed"][0]["kind"] == "use-after-free");
  // Each has a fresh process, in which the count is still zero.
  CHECK(rowOf(report, "first")["status"] == "returned");
  CHECK(rowOf(report, "second")["status"] == "returned");

  const Finished text = elision({"sweep", path, "--only", "null", "--only", "d?ad"});
  CHECK(text.status == 0);
  CHECK(std::regex_search(text.out, std::regex("program did[^]*null[^]*guesses[^]*dead")));
  CHECK(elision({"sweep", path, "--only", "null", "--fail-on", "no-handshake"}).status == 1);
  CHECK_THAT(elision({"sweep", path, "--only", "nul"}).err, Has("no function's name matches"));
}

TEST_CASE("a stop at AVX is not put down to the program") {
  const Scratch scratch;
  const std::string path = scratch.write(
      "avx.s", "_wide: vxorps %ymm0, %ymm0, %ymm0\nretq\n_null: movq 0, %rax\nretq\n");
  const json report = json::parse(elision({"sweep", path, "--json"}).out);
  CHECK(rowOf(report, "wide")["stop"]["unsupported"] == true);
  CHECK(rowOf(report, "null")["stop"]["unsupported"] == false);
  CHECK(std::regex_search(elision({"sweep", path}).out,
                          std::regex("program did[^]*null[^]*elision cannot run[^]*wide")));
}

TEST_CASE("an initialiser that does not return is left out of a sweep") {
  const Scratch scratch;
  const Finished swept = elision({"sweep", "--only", "get", "--json", scratch.write("init.m", R"(
static id kept;
__attribute__((constructor)) static void crash(void) { *(volatile int *)8 = 1; }
__attribute__((constructor)) static void prepare(void) { kept = [NSMutableArray array]; }
id get(void) { return kept; })")});
  const json report = json::parse(swept.out);
  CHECK_THAT(report["notes"].dump(), Has("The initialiser crash was left out"));
  CHECK(report["totals"] == json::parse(R"({"elided": 1, "pooled": 0, "unclaimed": 0,
                                            "mismatched": 0, "skipped": 0})"));
}

std::string fenced(const std::string& page, const std::string& language) {
  const std::size_t begin = page.find("```" + language + "\n") + language.size() + 4;
  return page.substr(begin, page.find("```", begin) - begin);
}

bool rustHasAppleTarget() {
  const Finished found =
      execute({"rustc", "--target", "aarch64-apple-darwin", "--print", "target-libdir"});
  if (found.status == 0 && std::filesystem::exists(found.out.substr(0, found.out.find('\n'))))
    return true;
  reportSkip("rustc for aarch64-apple-darwin is not on the path");
  return false;
}

TEST_CASE("the manual's recipe passes a sound binding and fails one without its marker") {
  if (!rustHasAppleTarget())
    return;
  const std::string page = contentOf(sourcePath("docs/functions.md"));
  const auto statusFor = [&](const std::string& source) {
    const Scratch scratch;
    scratch.write("binding.rs", source);
    const std::string script =
        scratch.write("job.sh", "cd \"$1\"\nprogram=$2\nelision() { \"$program\" \"$@\"; }\n" +
                                    fenced(page, "sh"));
    return execute({"sh", "-e", script, scratch.path(), programPath()});
  };
  const std::string source = fenced(page, "rust");
  const Finished sound = statusFor(source);
  CHECK(sound.status == 0);
  CHECK_THAT(sound.out, Has("Result: 1 elided"));
  const Finished broken = statusFor(std::regex_replace(source, std::regex("mov fp, fp"), "nop"));
  CHECK(broken.status == 1);
  CHECK_THAT(broken.out, Has("pooled: no-marker"));
}

TEST_CASE("a callee that calls its offer is listed once, and one in Swift offers nothing") {
  const Scratch scratch;
  const std::string enter = ":\nstp x29, x30, [sp, #-16]!\n";
  const std::string leave = "ldp x29, x30, [sp], #16\nret\n";
  const std::string take =
      enter + "bl _getter\nmov x29, x29\n" + "bl _objc_retainAutoreleasedReturnValue\n" + leave;
  const Finished swept = elision(
      {"sweep", scratch.write("kit.s", "_getter" + enter +
                                           "bl _elision_new\nbl _objc_autoreleaseReturnValue\n" +
                                           leave + "_one" + take + "_two" + take + "_three" +
                                           enter + "bl _$s4make\nbl _swift_retain\n" + leave)});
  CHECK_THAT(swept.out, Has("offer-not-tail-called (1)\n    getter, offered at 0x8\n"));
  CHECK_THAT(swept.out, Has("Result: 3 pooled\n"));
}

TEST_CASE("a sweep names the very instruction that faults") {
  const Scratch scratch;
  const Finished swept =
      elision({"sweep", "--json",
               scratch.write("divide.s", "_f: xorl %ecx, %ecx\ndivq %rcx\nnop\nretq\n")});
  CHECK_THAT(swept.out, Has("`divq %rcx`") && Has("could not carry out"));
}

TEST_CASE("a sweep does not blame each function for the first call of its process") {
  const Scratch scratch;
  const std::string path = scratch.write("lazy.m", "id make(void); void take(void) { make(); }");
  std::vector<std::string> command{"sweep",     path,      "--target",  "x86_64", "-O2",
                                   "--runtime", "macos11", "--fail-on", "pooled"};
  const Finished bound = elision(command);
  CHECK(bound.status == 0);
  CHECK_THAT(bound.out, Has("Result: 1 elided") && Has("taken as bound"));
  command.insert(command.end(), {"--binding", "lazy"});
  const Finished lazy = elision(command);
  CHECK(lazy.status == 1);
  CHECK_THAT(lazy.out, Has("pooled: unbound-pointer") && !Has("taken as bound"));
}

TEST_CASE("what Zig and Rust ask of the system as they start takes no guess") {
  const Scratch scratch;
  const json run = json::parse(elision({"run", "--json", scratch.write("start.c", R"(
int sysctlbyname(const char *, void *, unsigned long *, void *, unsigned long), fcntl(int, int, ...);
int printf(const char *, ...);
extern char **environ;
int main(void) {
  int cpus = 0;
  unsigned long size = sizeof cpus;
  sysctlbyname("hw.logicalcpu", &cpus, &size, 0, 0);
  printf("%d %d %d", cpus, fcntl(2, 1), *environ == 0);
})")})
                                   .out);
  CHECK(run["log"] == json{"1 0 1"});
  CHECK(run["stand_ins"].empty());

  const Finished failed = elision(
      {"run",
       scratch.write("fail.s", "_main: bl __ZN5alloc7raw_vec12handle_error17h0123456789abcdefE\n"
                               "_next: b _main\n")});
  CHECK(failed.status == 3);
  CHECK_THAT(failed.out, Has("alloc::raw_vec::handle_error") && Has("Rust's standard"));
}

TEST_CASE("the functions of the cases give their right values") {
  const std::string folder = casePath("functions");
  const auto reportOf = [&](std::vector<std::string> words) {
    words[1] = folder + "/" + words[1];
    words.emplace_back("--json");
    const Finished finished = elision(words);
    CHECK(finished.status == 0);
    return json::parse(finished.out);
  };
  CHECK(reportOf({"run", "wrapper-returns-owned.s"})["totals"]["elided"] == 1);
  CHECK(reportOf({"run", "spilled-as-a-pair.s", "--runtime", "ios15"})["totals"]["pooled"] == 1);
  CHECK(reportOf({"run", "good-offer.s", "--caller", "arc"})["totals"]["elided"] == 1);
  CHECK(reportOf({"run", "called-offer.s", "--caller", "arc"})["handshakes"][0]["reason"] ==
        "offer-not-tail-called");
  for (const char* target : {"arm64", "x86_64"})
    CHECK(reportOf({"sweep", "attached-calls.ll", "--target", target})["totals"]["elided"] == 6);
}

TEST_CASE("a program in Rust allocates, and reaches its main from the system's") {
  if (!rustHasAppleTarget())
    return;
  const Scratch scratch;
  const std::string object = scratch.path("app.o");
  REQUIRE(execute({"rustc", "--target", "aarch64-apple-darwin", "--emit", "obj", "-O", "-o", object,
                   scratch.write("app.rs", R"(
extern "C" { fn elision_new() -> usize; fn objc_autorelease(object: usize); }
fn main() {
    let mut objects = Vec::new();
    for _ in 0..std::hint::black_box(9) { objects.push(unsafe { elision_new() }); }
    for object in objects { unsafe { objc_autorelease(object) } }
})")})
              .status == 0);
  for (const char* entry : {"main", "app::main"})
    CHECK(json::parse(elision({"run", object, "--entry", entry, "--runtime", "macos12", "--json"})
                          .out)["totals"]["pooled"] == 9);
}

} // namespace
} // namespace elision::test
