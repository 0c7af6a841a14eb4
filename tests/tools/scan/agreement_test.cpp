// A scan predicts what a run does. Each function of these programs has one accept, and runs once.
#include "binaries.h"

#include "elision/tests/support/catch.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>
#include <random>

using namespace elision;
using namespace elision::test;

namespace {

/// Runs `object` and scans it, and also the library that lld links from it. Returns the verdicts.
std::vector<scan::Verdict> checkAgreement(Binaries& binaries, Target target,
                                          const std::string& object,
                                          const std::vector<std::string>& runtimes,
                                          std::size_t functions) {
  std::vector<std::string> files{object};
  if (target == Target::Arm64 || target == Target::Arm64_32 || target == Target::X86_64)
    files.push_back(binaries.link(target, {object}));
  std::vector<scan::Verdict> seen;
  for (const std::string& runtime : runtimes) {
    const Finished run =
        test::elision({"run", object, "--runtime", runtime, "--binding", "eager", "--json"});
    CAPTURE(info(target).name, runtime, run.err);
    const auto report = nlohmann::json::parse(run.out);
    REQUIRE(report["status"] == "returned");
    std::map<std::string, nlohmann::json> handshakes;
    for (const auto& handshake : report["handshakes"])
      handshakes[handshake["call_site"]["function"]] = handshake;
    REQUIRE(handshakes.size() == functions);

    for (const std::string& file : files) {
      const auto slice = scanOne(file, runtime);
      std::size_t compared = 0;
      for (const scan::Site& site : slice.sites)
        for (const scan::Approach& approach : site.approaches) {
          const auto& handshake = handshakes.at(std::string(approach.function));
          CAPTURE(file, approach.function, approach.explanation(), handshake["explanation"]);
          const std::string outcome = handshake["outcome"];
          CHECK(name(approach.verdict) == (outcome == "elided"       ? "intact"
                                           : outcome == "mismatched" ? "hazard"
                                                                     : "broken"));
          if (approach.reason != scan::otherObjectReason)
            CHECK(approach.reason == handshake["reason"].get<std::string>());
          seen.push_back(approach.verdict);
          ++compared;
        }
      CHECK(compared == functions);
    }
  }
  return seen;
}

/// The pieces of a random call site in one instruction set.
struct SiteKit {
  /// The prologue saves the object in the result register, where one of the fillers finds it.
  const char* prologue;
  const char* epilogue;
  const char* call;
  const char* jump;
  /// From `elision_new` to the offer.
  const char* callee;
  const char* marker;
  /// What passes the result to the accept.
  const char* pass;
  std::vector<const char*> fillers;
};

// In the order of Family.
const SiteKit siteKits[] = {
    {"stp x29, x30, [sp, #-32]! | str x0, [sp, #24]",
     "ldp x29, x30, [sp], #32 | ret",
     "bl",
     "b",
     "stp x29, x30, [sp, #-16]! | bl _elision_new | ldp x29, x30, [sp], #16",
     "mov x29, x29",
     "",
     {"nop", "mov x9, x0", "str x0, [sp, #16] | ldr x0, [sp, #16]",
      "b 1f | brk #1 | 1:", "ldr x0, [sp, #24]"}},
    {"push {r7, lr} | sub sp, #8 | str r0, [sp, #4]",
     "add sp, #8 | pop {r7, pc}",
     "bl",
     "b",
     "push {r7, lr} | bl _elision_new | pop {r7, lr}",
     "mov r7, r7",
     "",
     {"nop", "mov r2, r0", "str r0, [sp] | ldr r0, [sp]", "b 1f | nop | 1:", "ldr r0, [sp, #4]"}},
    {"subq $24, %rsp | movq %rax, 8(%rsp)",
     "addq $24, %rsp | retq",
     "callq",
     "jmp",
     "pushq %rax | callq _elision_new | movq %rax, %rdi | popq %rax",
     "",
     "movq %rax, %rdi",
     {"nop", "movq %rax, %rcx", "movq %rax, (%rsp) | movq (%rsp), %rax",
      "jmp 1f | ud2 | 1:", "movq 8(%rsp), %rax"}},
    {"subl $12, %esp | movl %eax, 8(%esp)",
     "addl $12, %esp | retl",
     "calll",
     "jmp",
     "subl $12, %esp | calll _elision_new | addl $12, %esp | movl %eax, 4(%esp)",
     "movl %ebp, %ebp",
     "movl %eax, (%esp)",
     {"nop", "movl %eax, %ecx", "movl %eax, 4(%esp) | movl 4(%esp), %eax",
      "jmp 1f | ud2 | 1:", "movl 8(%esp), %eax"}},
};

std::string randomProgram(Target target, std::size_t functions, std::mt19937& random) {
  const SiteKit& kit = siteKits[static_cast<std::size_t>(info(target).family)];
  const auto label = [&](const std::string& function) {
    return fmt::format("| .p2align 2 | .globl _{0} | {1} | _{0}: ", function,
                       target == Target::Thumb ? ".thumb_func _" + function : "");
  };
  std::string main = label("main") + kit.prologue;
  std::string text = fmt::format(".subsections_via_symbols {} {} | {} OFFER {} {} RETAIN",
                                 label("make"), kit.callee, kit.jump, label("take"), kit.jump);
  for (std::size_t index = 0; index < functions; ++index) {
    std::string gap;
    for (unsigned count = random() % 4; count > 0; --count)
      gap += fmt::format("{} | ", random() % 3 == 0 ? kit.marker
                                                    : kit.fillers[random() % kit.fillers.size()]);
    text += fmt::format("{} {} | {} _make | {} {} | {} {} | {}",
                        label(fmt::format("site{}", index)), kit.prologue, kit.call, gap, kit.pass,
                        kit.call, index % 4 == 0 ? "_take" : "RETAIN", kit.epilogue);
    main += fmt::format("| {0} _elision_new | {0} _site{1}", kit.call, index);
  }
  return fmt::format("{} {} | {}", text, main, kit.epilogue);
}

/// Stand-ins play the callees: on i386, clang would not tail-call their offers.
const char* const agreementSource = R"(
#define FUNCTION __attribute__((noinline, weak))
id make(void);
id makeFromMany(long, long, long, long, long, long, long, long, long);
id (*volatile maker)(void) = make;
id volatile kept;
FUNCTION void stores(void) { kept = make(); }
FUNCTION void drops(void) { make(); }
FUNCTION void indirect(void) { kept = maker(); }
FUNCTION void many(void) { kept = makeFromMany(1, 2, 3, 4, 5, 6, 7, 8, 9); }
FUNCTION void watches(id seen) { __weak volatile id weak = seen; kept = maker(); }
FUNCTION __attribute__((ns_returns_retained)) id passesOn(void) { return maker(); }
int main(void) { stores(); drops(); indirect(); many(); watches(kept); passesOn(); kept = 0; }
)";

} // namespace

TEST_CASE("scan and run agree on random call sites") {
  constexpr std::size_t functions = 60;
  Binaries binaries;
  std::mt19937 random(16);
  for (const TargetInfo& target : targets) {
    const std::string object =
        binaries.assemble(target.target, randomProgram(target.target, functions, random));
    const auto seen =
        checkAgreement(binaries, target.target, object, {"ios8", "ios15", "ios16"}, functions);
    CAPTURE(target.name);
    // The x86-64 check leaves no room for another object.
    for (const scan::Verdict verdict : scan::verdicts)
      CHECK((std::ranges::count(seen, verdict) > 0) ==
            (verdict != scan::Verdict::Hazard || target.target != Target::X86_64));
  }
}

TEST_CASE("scan and run agree on what clang emits") {
  Binaries binaries;
  for (const TargetInfo& target : targets)
    for (const char* level : {"-O0", "-Oz"}) {
      CAPTURE(level);
      checkAgreement(binaries, target.target,
                     binaries.compile(target.target, agreementSource, {level}), {"ios15", "ios16"},
                     6);
    }
}
