// The scan as the authors of a compiler use it: several builds, two compilers, and reproducers.
#include "binaries.h"

#include "elision/emulator/review/older_ir.h"
#include "elision/tests/support/catch.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>

using namespace elision;
using namespace elision::test;

namespace {

/// The clean-up that a __weak variable needs comes between a call and its marker at -O0.
const char* const weakInScope = R"(
id make(void);
void use(id);
void f(id held) {
  __weak id watched = held;
  id made = make();
  use(made);
  use(watched);
}
void g(void) { use(make()); }
)";

/// A compiler that is clang 19 with one more flag at the end.
std::string compilerWith(const Scratch& scratch, const std::string& flag) {
  const std::string path = scratch.write("other-clang", "#!/bin/sh\nexec clang-19 \"$@\" " + flag);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

std::string linesAfter(const std::string& prefix, const std::string& text) {
  std::string found;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front(prefix))
      found += line.str() + "\n";
  return found;
}

/// Runs the RUN line of a test as lit would, with LLVM 19.
bool passesLit(const std::string& path) {
  const std::string script = linesAfter("; RUN: ", contentOf(path));
  REQUIRE_THAT(script, Has("FileCheck %s"));
  std::string command = "PATH=/usr/lib/llvm-19/bin:$PATH; set -o pipefail; ";
  for (const llvm::StringRef word : llvm::split(llvm::StringRef(script).trim(), ' '))
    command += word == "%s" ? "\"$0\" " : word.str() + " ";
  const Finished finished = execute({"bash", "-c", command, path});
  if (finished.status != 0)
    CHECK_THAT(finished.err, Has("CHECK-NOT: excluded string found"));
  return finished.status == 0;
}

} // namespace

TEST_CASE("source is scanned for each target and level of a list") {
  Binaries binaries;
  const std::string source = binaries.write("weak.m", weakInScope);
  const std::string intel = binaries.assemble(Target::X86_64, "_h: | ret");
  const std::string other = binaries.assemble(Target::I386, "_h: | ret");
  const std::vector<std::string> command{"scan",     source,          intel, other,
                                         "--target", "arm64*,x86_64", "-O",  "0,2"};
  std::vector<std::string> asJson = command;
  asJson.emplace_back("--json");
  const auto report = nlohmann::json::parse(test::elision(asJson).out);
  std::vector<std::string> builds;
  for (const auto& slice : report["slices"]) {
    builds.push_back(
        fmt::format("{} {}", slice["target"].get<std::string>(), slice["optimisation"].dump()));
    if (slice["target"] == "arm64")
      CHECK((slice["totals"]["broken"] > 0) == (slice["optimisation"] == "0"));
  }
  CHECK(builds == std::vector<std::string>{R"(arm64 "0")", R"(arm64 "2")", R"(arm64e "0")",
                                           R"(arm64e "2")", R"(arm64_32 "0")", R"(arm64_32 "2")",
                                           R"(x86_64 "0")", R"(x86_64 "2")", "x86_64 null"});
  CHECK_THAT(test::elision(command).out, Has("Level") && Has("f (weak.m, arm64e -O0)"));
}

TEST_CASE("a finding at one level does not excuse the same finding at another") {
  Binaries binaries;
  const std::string source = binaries.write("weak.m", weakInScope);
  const std::string stored =
      binaries.write("stored.json", test::elision({"scan", source, "-O", "0,2", "--json"}).out);
  const auto statusAt = [&](const std::string& levels, const std::string& clang) {
    return test::elision({"scan", source, "-O", levels, "--clang", clang, "--baseline", stored,
                          "--fail-on", "broken"})
        .status;
  };
  CHECK(statusAt("0,2", "clang-19") == 0);
  CHECK(statusAt("2", compilerWith(binaries, "-O0")) == 1);
}

TEST_CASE("the manual's comparison of two compilers fails on what the second breaks") {
  Binaries binaries;
  const std::string source = binaries.write("weak.m", weakInScope);
  const std::string worse = compilerWith(binaries, "-O0");
  const auto compare = [&](const std::string& compilers) {
    return test::elision({"scan", source, "--clang", compilers, "--target", "arm64", "-O", "0,2",
                          "--fail-on", "broken", "--fail-on", "lost-accept", "--fail-on",
                          "no-handshake"});
  };
  const Finished regressed = compare("clang-19," + worse);
  CHECK(regressed.status == 1);
  CHECK_THAT(regressed.out,
             Has("0 fixed") && Has("0 -> ") && Has("f (arm64 -O2)") && !Has("f (arm64 -O0)"));
  const Finished mended = compare(worse + ",clang-19");
  CHECK(mended.status == 0);
  CHECK_THAT(mended.out,
             Has("0 new findings") && Has("broken: wrong-distance in f (arm64 -O2) at"));

  const std::string object = binaries.assemble(Target::Arm64, "_h: | ret");
  CHECK_THAT(test::elision({"scan", object, "--clang", "clang-19," + worse}).err,
             Has("needs source or IR"));
  CHECK(test::elision({"scan", source, "--clang", "a,b,c"}).status == 2);
  CHECK(test::elision({"scan", source, "--clang", "a,b", "--baseline", object}).status == 2);
}

TEST_CASE("a reproducer is small, shows its finding, and fails under lit until that is mended") {
  Binaries binaries;
  const std::string source = binaries.write(
      "guard.m", "id make(void); void use(id);\nvoid f(id held) { __weak id w = held; make(); }");
  const Finished finished = test::elision(
      {"scan", source, "--runtime", "ios8", "--reproducer", binaries.path("out"), "--json"});
  CHECK(finished.err.empty());
  const auto site = nlohmann::json::parse(finished.out)["slices"][0]["sites"][0];
  REQUIRE(site["reason"] == "late-marker");
  const std::string path = site["reproducer"];
  const std::string text = contentOf(path);
  CHECK(std::ranges::count(text, '\n') < 80);
  CHECK_THAT(text, !Has("objc_initWeak"));
  CHECK(test::elision({"scan", path, "--runtime", "ios8", "--expect", "late-marker"}).status == 0);
  CHECK(test::elision({"scan", path, "--runtime", "ios8", "--expect", "no-marker"}).status == 1);
  CHECK_FALSE(passesLit(path));

  // The same checks, of a call that is intact.
  const std::string mended = binaries.write("mended.ll", text.substr(0, text.find("\n\n")) + R"(
target triple = "arm64-apple-ios8.0"
declare ptr @make()
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
define ptr @f() {
  %made = call ptr @make() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  ret ptr %made
})");
  CHECK(passesLit(mended));
}

TEST_CASE("IR of a newer LLVM is made readable for older tools") {
  const std::string readable = scan::readableFor("/usr/lib/llvm-19/bin/llvm-as", R"(
declare void @llvm.lifetime.start.p0(ptr captures(none))
define double @f(ptr captures(address, provenance) %p, ptr novel %novelty) #0 {
  call void @llvm.lifetime.start.p0(ptr %p)
  %is = icmp samesign ult ptr %p, %novelty
  ret double f0x3FF0000000000000
}
attributes #0 = { nounwind memory(read, errnomem: none) }
)");
  CHECK_THAT(readable, Has("%novelty) #0") && Has("ult ptr %p, %novelty") && Has("nounwind") &&
                           !Has("captures"));
  CHECK(scan::readableFor("/usr/lib/llvm-19/bin/llvm-as", "define {{{").empty());
}

TEST_CASE("a gate fails a build that has no accept") {
  const std::string dropped = casePath("gates/dropped-accept.ll");
  const auto gate = [&](const char* list) {
    return test::elision({"scan", dropped, "--target", list, "--fail-on", "no-handshake"});
  };
  CHECK(gate("arm64").status == 0);
  CHECK(gate("thumb").status == 1);
  CHECK(gate("arm64,thumb").status == 1);
  CHECK_THAT(gate("arm64,thumb").out, Has("(thumb): Nothing that was scanned"));
}

TEST_CASE("any gate fails a file that has lost all the accepts of its baseline") {
  Binaries binaries;
  const std::string intact = contentOf(
      binaries.assemble(Target::Arm64, "_f: | bl _make | mov x29, x29 | bl RETAIN | ret"));
  const std::string bare = contentOf(binaries.assemble(Target::Arm64, "_f: | bl _make | ret"));
  binaries.write("old/A", intact);
  binaries.write("old/B", intact);
  binaries.write("new/A", intact);
  binaries.write("new/B", bare);
  const std::string stored =
      binaries.write("old.json", test::elision({"scan", binaries.path("old"), "--json"}).out);
  for (const std::string& baseline : {stored, binaries.path("old")}) {
    const Finished lost = test::elision(
        {"scan", binaries.path("new"), "--baseline", baseline, "--fail-on", "hazard"});
    CHECK(lost.status == 1);
    CHECK_THAT(lost.out, Has("B (arm64): It has no accept, where the baseline has 1"));
    CHECK(test::elision(
              {"scan", binaries.path("new/A"), "--baseline", baseline, "--fail-on", "hazard"})
              .status == 0);
  }

  const Finished other =
      test::elision({"scan", binaries.path("old"), "--baseline", stored, "--runtime", "ios15"});
  CHECK(other.status == 2);
  CHECK_THAT(other.err, Has("judged under objc4-951") && Has("--runtime objc4-951"));
}

TEST_CASE("the flags that elision chooses make no newer import") {
  Binaries binaries;
  const auto status = [](const std::string& path, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"scan", path, "--fail-on", "newer-import"});
    return test::elision(flags).status;
  };
  const std::string own = casePath("gates/own-import.m");
  CHECK(status(own, {"--target", "thumb"}) == 0);
  CHECK(status(own, {"--target", "i386", "--runtime", "ios13"}) == 0);
  CHECK(status(own, {"--", "--target=arm64-apple-ios9"}) == 0);
  const std::string byHand =
      binaries.write("hand.c", "void *objc_opt_new(void *); void f(void *c) { objc_opt_new(c); }");
  CHECK(status(byHand, {"--runtime", "ios12"}) == 1);
  CHECK(status(byHand, {"--", "--target=arm64-apple-ios9"}) == 1);
}

TEST_CASE("an argument that may come from other values alone may be another object") {
  Binaries binaries;
  const auto verdict = [&](Target target, const std::string& between) {
    const char* const marker = target == Target::Arm ? "mov r7, r7" : "mov x29, x29";
    const std::string text =
        fmt::format("_f: | bl _make | {} | {} | bl RETAIN | nop", marker, between);
    return scanOne(binaries.assemble(target, text)).sites.at(0).verdict();
  };
  for (const char* other :
       {"csel x0, x19, x20, eq", "and x0, x19, #0xff0", "add x0, x19, x20",
        "eor x8, x19, x20 | mov x0, x8", "csel x0, x19, x0, eq", "csel x0, x0, xzr, ne",
        "csel x8, x0, x19, eq | and x0, x8, #0xffffffff"})
    CHECK(verdict(Target::Arm64, other) == scan::Verdict::Hazard);
  for (const char* same :
       {"and x0, x0, #0xffffffff", "csel x8, x19, x0, eq", "mov x19, x0 | csel x0, x0, x19, eq",
        "orr x8, x0, x19 | mov x0, x8", "fmov d8, x0 | fmov x0, d8"})
    CHECK(verdict(Target::Arm64, same) == scan::Verdict::Intact);
  CHECK(verdict(Target::Arm, "mov r0, r4 | moveq r0, r5") == scan::Verdict::Hazard);
  CHECK(verdict(Target::Arm, "moveq r0, r5") == scan::Verdict::Hazard);
  CHECK(verdict(Target::Arm, "mov r5, r0 | moveq r0, r5") == scan::Verdict::Intact);
  CHECK(test::elision({"scan", casePath("gates/csel.s"), "--fail-on", "broken"}).status == 1);
}

TEST_CASE("the replay of a hazard shows it, or says that it does not") {
  Binaries binaries;
  const auto replay = [&](const char* condition) {
    const std::string text =
        fmt::format("_f: | bl _make | mov x29, x29 | csel x0, x0, x19, {} | bl RETAIN", condition);
    return test::elision({"run", binaries.assemble(Target::Arm64, text), "--site", "0xc"}).out;
  };
  // The processor starts with its zero flag set.
  CHECK_THAT(replay("ne"), Has("1 mismatched") && !Has("do not show"));
  CHECK_THAT(replay("eq"), Has("1 elided") && Has("This site is a hazard"));
}

TEST_CASE("SARIF keeps the worst 25,000 results, and says what it left out") {
  Binaries binaries;
  const std::string object =
      binaries.assemble(Target::Arm64, "_f: | .rept 25010 | bl _make | bl RETAIN | .endr | bl "
                                       "_make | mov x29, x29 | mov x0, x19 | bl RETAIN | ret");
  const Finished finished =
      test::elision({"scan", object, "--sarif", binaries.path("out.sarif"), "--keep", "0"});
  CHECK_THAT(finished.err, Has("leaves out 11"));
  const auto run = nlohmann::json::parse(contentOf(binaries.path("out.sarif")))["runs"][0];
  REQUIRE(run["results"].size() == 25'000);
  CHECK(run["results"][0]["ruleId"] == "hazard");
  CHECK_THAT(
      run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"].get<std::string>(),
      Has("11 findings of the kind broken"));
}

TEST_CASE("sizes and the files without a finding are listed only when asked for") {
  Binaries binaries;
  const std::string clean =
      binaries.assemble(Target::Arm64, "_f: | bl _make | mov x29, x29 | bl RETAIN | ret");
  CHECK_THAT(test::elision({"scan", clean}).out, !Has(clean) && !Has("Size on"));
  CHECK_THAT(test::elision({"scan", clean, "--verbose"}).out, Has(clean) && Has("Size on"));
}

TEST_CASE("GNUstep's headers know Apple's common macros, under a newer clang too") {
  Binaries binaries;
  const std::string source = binaries.write("macros.m", R"(
#import <Foundation/Foundation.h>
NS_HEADER_AUDIT_BEGIN(nullability, sendability)
NS_SWIFT_SENDABLE @interface Shop : NSObject
- (id __nonnull)old __deprecated_msg("use item");
- (id)older __deprecated __TVOS_UNAVAILABLE;
- (id)never __unavailable;
@end
NS_HEADER_AUDIT_END(nullability, sendability)
#if __IPHONE_OS_VERSION_MIN_REQUIRED < __IPHONE_13_0 || __IPHONE_13_0 != 130000
#error
#endif
void f(Shop *shop) { [shop old]; })");
  std::string compilers = "clang-19";
  if (const std::string newer = sourcePath("build/clang/bin/clang-23");
      std::filesystem::exists(newer))
    compilers += "," + newer;
  else
    reportSkip("there is no " + newer);
  const Finished finished = test::elision(
      {"scan", source, "--headers", "gnustep", "--clang", compilers, "--fail-on", "no-handshake"});
  CHECK(finished.err.empty());
  CHECK(finished.status == 0);
}
