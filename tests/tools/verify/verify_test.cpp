// `verify` and `vectors`, as their users run them.
#include "elision/tests/support/catch.h"
#include "elision/tests/support/process.h"

#include <nlohmann/json.hpp>

#include <regex>
#include <set>

namespace elision::test {
namespace {

using nlohmann::json;
using Names = std::set<std::string>;

const Names everyTarget{"arm64", "arm64e", "arm64_32", "arm", "thumb", "x86_64", "i386"};

Finished verifyCheck(std::vector<std::string> more) {
  more.insert(more.begin(), {"verify", casePath("detectors/check.c"), "--check", "wants_object"});
  return elision(std::move(more));
}

Finished verifyRuntime(std::vector<std::string> more) {
  more.insert(more.begin(), {"verify", casePath("detectors/check.c"),
                             casePath("detectors/runtime.c"), "--runtime", "ios15"});
  return elision(std::move(more));
}

/// Of all disagreements, or with "target", of the targets that have any.
Names valuesOf(const Finished& finished, const std::string& key) {
  Names values;
  const json report = json::parse(finished.out);
  for (const json& target : report["targets"])
    for (const json& found : target["disagreements"]) {
      const json& value = key == "target" ? target[key] : found[key];
      values.insert(value.is_string() ? value.get<std::string>() : value.dump());
    }
  return values;
}

std::string block(const std::string& fence) {
  const std::string page = contentOf(sourcePath("docs/verify.md"));
  const std::size_t begin = page.find('\n', page.find("\n```" + fence) + 1) + 1;
  return page.substr(begin, page.find("```", begin) - begin);
}

TEST_CASE("a right check agrees on every target, in as many cases as there are vectors") {
  const Finished finished = verifyCheck({"--json"});
  CHECK(finished.status == 0);
  const json report = json::parse(finished.out);
  const json vectors = json::parse(elision({"vectors", "--json"}).out);
  CHECK(report["result"] == "agrees");
  REQUIRE(report["targets"].size() == 7);
  for (std::size_t index = 0; index < 7; ++index) {
    CHECK(report["targets"][index]["target"] == vectors["targets"][index]["target"]);
    CHECK(report["targets"][index]["cases"] == vectors["targets"][index]["vectors"].size());
  }
}

TEST_CASE("a wrong check disagrees where it is wrong") {
  const Finished yes = verifyCheck({"--json", "--", "-DBUG=1"});
  CHECK(yes.status == 1);
  CHECK(valuesOf(yes, "target") == everyTarget);
  CHECK(valuesOf(yes, "expected") == Names{"false"});
  CHECK(valuesOf(yes, "actual") == Names{"true"});
  CHECK(valuesOf(verifyCheck({"--json", "--target", "arm,thumb", "--", "-DBUG=2"}), "target") ==
        Names{"thumb"});
  CHECK(valuesOf(verifyCheck({"--json", "--target", "x86_64", "--", "-DBUG=3"}), "name") ==
        Names{"unsafe-claim"});
  // Unsafe claim came a year later.
  CHECK(verifyCheck({"--target", "x86_64", "--runtime", "macos10.10", "--", "-DBUG=3"}).status ==
        0);
}

TEST_CASE("the report leads with false accepts, then faults, then missed elisions") {
  const Scratch scratch;
  const std::string source = scratch.write("all.c", R"(_Bool check(const unsigned char *code) {
  return *(const volatile unsigned *)code != 0 && code[1] == 0xe4;
})");
  const std::string text = elision({"verify", source, "--check", "check", "--target", "i386"}).out;
  CHECK(text.starts_with("Result: unsafe\n"));
  CHECK(text.find("\nFalse accept: ") < text.find("\nFault: "));
  CHECK(text.find("\nFault: ") < text.find("\nMissed elision: "));
  CHECK_THAT(text, Has("Missed elision: ") && Has("movl %esp, %esp") && Has("all.c:2: read 0x"));
}

TEST_CASE("a check must serve both instruction sets, whichever it is built for") {
  const Scratch scratch;
  const std::string source = scratch.write("built.c", R"(_Bool check(const char *code) {
#if __thumb__
  return ((long)code & 1) && *(const unsigned short *)(code - 1) == 0x463f;
#else
  return !((long)code & 1) && *(const unsigned *)code == 0xe1a07007;
#endif
})");
  const Finished finished = elision({"verify", source, "--check", "check", "--target", "thumb"});
  CHECK(finished.status == 1);
  CHECK_THAT(finished.out, Has("when your code is built for arm"));
}

TEST_CASE("source that builds for one instruction set only is verified as that") {
  const Scratch scratch;
  const std::string source =
      scratch.write("thumb.c", "#if __thumb__\n#include \"check.c\"\n#endif\n");
  const Finished finished = elision({"verify", source, "--check", "wants_object", "--target",
                                     "thumb", "--", "-I" + casePath("detectors")});
  CHECK(finished.status == 0);
  CHECK_THAT(finished.out, Has("only the build for thumb met these callers"));
}

TEST_CASE("a check in assembly must keep to the calling convention") {
  const Scratch scratch;
  const auto reportFor = [&](const std::string& lines) {
    return elision({"verify", scratch.write("check.s", "_check:\n" + lines), "--check", "check"})
        .out;
  };
  const std::string compare = "cmpw $0xed89, (%ebx)\nsete %al\n";
  CHECK(reportFor("pushl %ebx\nmovl 8(%esp), %ebx\n" + compare + "popl %ebx\nretl\n")
            .starts_with("Result: agrees"));
  CHECK_THAT(reportFor("movl 4(%esp), %ebx\n" + compare + "retl\n"), Has("with %ebx changed"));
  CHECK_THAT(reportFor("sub sp, sp, #16\nmov x0, #0\nret\n"),
             Has("with the stack pointer changed"));
}

TEST_CASE("a runtime is judged by what happens to the object") {
  CHECK(verifyRuntime({}).status == 0);
  const Finished yes = verifyRuntime({"--json", "--target", "x86_64", "--", "-DBUG=1"});
  CHECK(yes.status == 1);
  CHECK(valuesOf(yes, "actual").contains("leak"));
  CHECK(valuesOf(verifyRuntime({"--json", "--target", "thumb", "--", "-DFORGETFUL"}), "actual")
            .contains("freed-early"));
}

TEST_CASE("a runtime that never elides is safe, also where it tail-calls objc_autorelease") {
  const Scratch scratch;
  const std::string source = scratch.write("never.c", R"(
void *objc_autorelease(void *), *objc_retain(void *);
void *objc_autoreleaseReturnValue(void *object) { return objc_autorelease(object); }
void *objc_retainAutoreleasedReturnValue(void *object) { return objc_retain(object); })");
  const Finished verified =
      elision({"verify", source, "-O", "2", "--target", "arm64", "--runtime", "ios15", "--json"});
  CHECK(valuesOf(verified, "actual") == Names{"pooled"});
  CHECK_THAT(verified.out, Has("No case calls objc_retainAutoreleaseReturnValue or"));

  const std::string program = scratch.write("main.s", R"(_main:
  stp x29, x30, [sp, #-16]!
  bl _make
  mov x29, x29
  bl _objc_retainAutoreleasedReturnValue
  bl _objc_release
  ldp x29, x30, [sp], #16
  ret
_make:
  stp x29, x30, [sp, #-16]!
  bl _elision_new
  ldp x29, x30, [sp], #16
  b _objc_autoreleaseReturnValue
)");
  for (const char* release : {"ios15", "ios16"}) {
    const Finished ran = elision({"run", program, source, "-O", "2", "--runtime", release});
    CHECK(ran.status == 0);
    CHECK_THAT(ran.out, Has("pooled [own-runtime]") &&
                            Has("defines objc_autoreleaseReturnValue, "
                                "objc_retainAutoreleasedReturnValue, and its definitions replace"));
  }
}

TEST_CASE("a verify that can check nothing is refused") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& source, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"verify", scratch.write("own.c", source)});
    const Finished finished = elision(std::move(flags));
    CHECK(finished.status == 2);
    CHECK(finished.out.empty());
    return finished.err;
  };
  const std::vector<std::string> check{"--check", "check", "--target", "arm64"};
  CHECK_THAT(refusal("int other(void) { return 0; }", {"--target", "arm64"}),
             Has("nothing defines objc_autoreleaseReturnValue"));
  CHECK_THAT(refusal("static _Bool check(void *p) { return 0; }", check), Has("static or inline"));
  CHECK_THAT(refusal("int peek(void *); _Bool check(void *p) { return peek(p); }", check),
             Has("calls peek, which nothing defines"));
  CHECK_THAT(refusal("extern int mark; _Bool check(int *p) { return *p == mark; }", check),
             Has("the variable mark, which nothing defines"));
  CHECK_THAT(refusal("#if __arm64__\n_Bool check(void *p) { return 0; }\n#endif",
                     {"--check", "check", "--target", "arm64,i386"}),
             Has("That is on i386") && Has("--target arm64"));
  CHECK_THAT(refusal(R"(void *objc_retain(void *o) { ++((int *)o)[3]; return o; }
                        void *objc_autoreleaseReturnValue(void *o) { return o; }
                        void *objc_retainAutoreleasedReturnValue(void *o) { return o; })",
                     {"--target", "arm64"}),
             Has("counts that elision cannot read"));
  CHECK(elision({"verify", "--check", "check"}).status == 2);
}

TEST_CASE("assembly, IR and binaries are verified on the targets that they have") {
  const Scratch scratch;
  const auto targetsOf = [](const std::string& path, const std::string& check) {
    const Finished finished = elision({"verify", path, "--check", check, "--json"});
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    Names names;
    const json report = json::parse(finished.out);
    for (const json& target : report["targets"])
      names.insert(target["target"].get<std::string>());
    return names;
  };
  const auto built = [&](const std::string& name, std::vector<std::string> command) {
    scratch.write("string.h", "#define memcpy __builtin_memcpy\n");
    command.insert(command.begin(), {"clang-19", "-O1", "-ffreestanding", "-o", scratch.path(name),
                                     "-I" + scratch.path(), casePath("detectors/check.c")});
    REQUIRE(execute(command).status == 0);
    return scratch.path(name);
  };
  CHECK(targetsOf(scratch.write("check.s", "_check:\n movl 4(%esp), %eax\n cmpw $0xed89, (%eax)\n"
                                           " sete %al\n retl\n"),
                  "check") == Names{"i386"});
  CHECK(targetsOf(built("check.o", {"-c", "--target=armv7-apple-ios9"}), "wants_object") ==
        Names{"arm", "thumb"});
  CHECK(targetsOf(built("check.ll", {"-S", "-emit-llvm", "--target=arm64-apple-ios16"}),
                  "wants_object") == Names{"arm64"});
  const std::string library = scratch.path("check.dylib");
  REQUIRE(execute({"ld64.lld-19", "-dylib", "-arch", "x86_64", "-platform_version", "macos", "13",
                   "13", "-undefined", "dynamic_lookup", "-o", library,
                   built("x86.o", {"-c", "--target=x86_64-apple-macos13"})})
              .status == 0);
  CHECK(targetsOf(library, "wants_object") == Names{"x86_64"});
}

TEST_CASE("the manual's check fails in JUnit, and passes once it is mended as the manual says") {
  const Scratch scratch;
  const auto job = [&](const std::string& source) {
    return elision({"verify", scratch.write("detector.c", source), "--check", "caller_accepts",
                    "--target", "arm*,thumb", "--junit", scratch.path("verify.xml")});
  };
  const Finished wrong = job(block("c "));
  CHECK(wrong.status == 1);
  CHECK_THAT(contentOf(scratch.path("verify.xml")), Has("name=\"condition-eq\"><failure"));
  const Finished mended =
      job(std::regex_replace(block("c "), std::regex(" & 0x0fffffff\\) == 0x0"), ") == 0xe"));
  CHECK(mended.status == 0);
  CHECK(mended.out.starts_with("Result: agrees\n"));
  CHECK_THAT(contentOf(scratch.path("verify.xml")), !Has("<failure"));
}

TEST_CASE("the manual's detector in Python agrees with the vectors") {
  const Scratch scratch;
  const std::string vectors = elision({"vectors", "--target", "x86_64", "--json"}).out;
  const Finished right = execute({"python3", scratch.write("right.py", block("python"))}, vectors);
  CHECK(right.status == 0);
  CHECK_THAT(right.out, Has("vectors agree"));
  const std::string slip =
      std::regex_replace(block("python"), std::regex("signed=True"), "signed=False");
  CHECK(execute({"python3", scratch.write("wrong.py", slip)}, vectors).status == 1);
  CHECK_THAT(elision({"vectors", "--target", "thumb"}).out, Has("3f 46"));
}

} // namespace
} // namespace elision::test
