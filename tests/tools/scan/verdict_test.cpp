// What each site deserves follows from the caller checks and the distances in Apple's runtime.
#include "binaries.h"

#include "elision/tests/support/catch.h"

#include <fmt/format.h>

#include <map>

using namespace elision;
using namespace elision::test;

namespace {

struct SiteCase {
  const char* function;
  const char* body;
  /// "verdict reason", under each of two runtimes. Null for the same as the first.
  const char* older;
  const char* newer = nullptr;
};

/// Puts all cases into one object and, where lld can, into dylibs of both kinds. A case may define
/// a helper named after itself with `_helper`.
void checkSites(Target target, const char* older, const char* newer,
                const std::vector<SiteCase>& cases) {
  std::string text = ".subsections_via_symbols | .p2align 2";
  for (const SiteCase& each : cases)
    text += fmt::format(
        "| .globl _{0} | {1} | _{0}: | {2}", each.function,
        target == Target::Thumb ? fmt::format(".thumb_func _{}", each.function) : "", each.body);
  Binaries binaries;
  std::vector<std::string> files{binaries.assemble(target, text)};
  if (target == Target::Arm64 || target == Target::X86_64) {
    files.push_back(binaries.link(target, {files.front()}));
    files.push_back(binaries.link(target, {files.front()}, {"-fixup_chains"}));
  }
  for (const std::string& file : files)
    for (const char* runtime : {older, newer}) {
      std::map<std::string, std::string> found;
      for (const std::string& line : verdictsOf(scanOne(file, runtime)))
        found[line.substr(0, line.find_first_of("_ "))] += line.substr(line.find(' ') + 1);
      for (const SiteCase& each : cases) {
        CAPTURE(file, runtime, each.function);
        CHECK(found[each.function] ==
              (runtime == newer && each.newer != nullptr ? each.newer : each.older));
      }
    }
}

} // namespace

TEST_CASE("arm64 sites under the flag design and the return-address design") {
  const auto target = GENERATE(Target::Arm64, Target::Arm64e, Target::Arm64_32);
  checkSites(
      target, "ios15", "ios16",
      {
          {"plain", "bl _f | mov x29, x29 | bl RETAIN | ret", "intact marker",
           "intact return-address"},
          {"indirect", "blr x8 | mov x29, x29 | bl UNSAFE_CLAIM | ret", "intact marker",
           "intact return-address"},
          {"bare", "bl _f | bl RETAIN | ret", "broken no-marker", "broken wrong-distance"},
          {"padded", "bl _f | nop | bl RETAIN | ret", "broken no-marker", "intact return-address"},
          {"roomy", "bl _f | mov x29, x29 | mov x19, x0 | bl RETAIN | ret", "intact marker",
           "intact marker-fallback"},
          {"claimed", "bl _f | bl CLAIM | ret", "broken not-in-release", "intact return-address"},
          {"marked", "bl _f | mov x29, x29 | bl CLAIM | ret", "broken not-in-release",
           "broken wrong-distance"},
          {"spilled",
           "bl _f | str x0, [sp, #8] | b 1f | brk #1 | 1: ldr x0, [sp, #8] | mov x29, x29 | bl "
           "RETAIN | ret",
           "broken late-marker", "broken wrong-distance"},
          {"paired", "bl _f | mov x29, x29 | stp x1, x0, [sp] | ldr x0, [sp, #8] | bl RETAIN | ret",
           "intact marker", "intact marker-fallback"},
          {"swapped",
           "bl _f | mov x29, x29 | stp x0, x1, [sp] | ldr x0, [sp, #8] | bl RETAIN | ret",
           "hazard false-handshake"},
          {"tail", "bl _f | mov x29, x29 | ldp x29, x30, [sp], #16 | b RETAIN", "intact marker",
           "intact marker-fallback"},
          {"baretail", "bl _f | ldp x29, x30, [sp], #16 | b RETAIN", "broken no-marker",
           "broken accept-tail-called"},
          {"outlined",
           "bl _f | bl _outlined_helper | ret | _outlined_helper: mov x29, x29 | b RETAIN",
           "broken outlined-marker"},
          {"shared", "bl _f | mov x29, x29 | bl _shared_helper | ret | _shared_helper: b RETAIN",
           "intact marker", "intact return-address"},
          {"other", "bl _f | mov x0, x20 | bl RETAIN | ret", "broken other-object",
           "hazard false-handshake"},
          {"loaded", "bl _f | ldr x0, [x19, #8] | bl RETAIN | ret", "broken other-object",
           "hazard false-handshake"},
          {"hidden",
           "bl _objc_autorelease | mov x0, x20 | bl _hidden_helper | ret | _hidden_helper: b "
           "RETAIN",
           "broken other-object", "hazard false-handshake"},
          {"deep",
           "bl _f | mov x0, x20 | bl _deep_outer | ret | _deep_outer: b _deep_inner | _deep_inner: "
           "b RETAIN",
           "broken other-object", "hazard false-handshake"},
          {"framed",
           "bl _f | mov x0, x20 | bl _framed_helper | ret | _framed_helper: stp x29, x30, [sp, "
           "#-16]! | bl RETAIN | ldp x29, x30, [sp], #16 | ret",
           "broken other-object"},
          {"same", "mov x20, x0 | bl _objc_autorelease | mov x0, x20 | bl RETAIN | ret",
           "broken no-marker", "intact return-address"},
          {"released", "bl _objc_release | mov x0, x20 | bl RETAIN | ret", "broken no-call"},
          {"stale", "bl _f | mov x29, x29 | bl _g | mov x0, x20 | bl RETAIN | ret",
           "hazard false-handshake"},
          {"emptied", "bl _f | mov x29, x29 | bl RETAIN | mov x0, x20 | bl RETAIN | ret",
           "intact markerbroken no-call", "intact return-addressbroken no-call"},
          {"skipped", "bl _g | cbz x0, 1f | bl _f | 1: mov x29, x29 | bl RETAIN | ret",
           "intact marker", "intact return-address"},
          {"tested", "bl _f | cbnz x0, 1f | ret | 1: mov x29, x29 | bl RETAIN | ret",
           "broken late-marker", "broken wrong-distance"},
          {"data", "ret | .data_region | bl RETAIN | .end_data_region", ""},
          {"constant", "bl _f | mov x29, x29 | bl _g | mov x0, #0x10000 | bl RETAIN | ret",
           "hazard false-handshake"},
      });
}

TEST_CASE("arm64 calls through the GOT are found") {
  checkSites(
      Target::Arm64, "ios15", "ios16",
      {
          {"early",
           "adrp x19, RETAIN@GOTPAGE | ldr x19, [x19, RETAIN@GOTPAGEOFF] | bl _f | mov x29, x29 | "
           "blr x19 | ret",
           "intact marker", "intact return-address"},
          {"late",
           "bl _f | adrp x8, RETAIN@GOTPAGE | ldr x8, [x8, RETAIN@GOTPAGEOFF] | blr x8 | ret",
           "broken no-marker", "broken wrong-distance"},
      });
}

TEST_CASE("x86-64 sites under the object-slot design and the flag design") {
  checkSites(
      Target::X86_64, "macos10.10", "macos13",
      {
          {"plain", "callq _f | movq %rax, %rdi | callq RETAIN | retq", "intact call-sequence"},
          {"indirect", "callq *%r15 | movq %rax, %rdi | callq RETAIN | retq",
           "intact call-sequence"},
          {"far", "callq *0x1234(%rax,%rcx,8) | movq %rax, %rdi | callq RETAIN | retq",
           "intact call-sequence"},
          {"unsafe", "callq _f | movq %rax, %rdi | callq UNSAFE_CLAIM | retq",
           "broken not-in-release", "intact call-sequence"},
          {"claimed", "callq _f | movq %rax, %rdi | callq CLAIM | retq", "broken not-in-release",
           "broken claim-not-recognised"},
          {"popped", "callq _f | addq $16, %rsp | movq %rax, %rdi | callq RETAIN | retq",
           "broken interrupted-call"},
          {"spilled",
           "callq _f | movq %rax, -24(%rbp) | jmp 1f | 1: movq -24(%rbp), %rdi | callq RETAIN | "
           "retq",
           "broken interrupted-call"},
          {"lookalike",
           "callq _f | movq %rax, -24(%rbp) | addq $16, %rsp | movq %rax, %rdi | callq RETAIN | "
           "retq",
           "broken interrupted-call"},
          {"encoded", "callq _f | .byte 0x48, 0x8b, 0xf8 | callq RETAIN | retq",
           "broken other-move-encoding"},
          {"tail", "callq _f | movq %rax, %rdi | popq %rbp | jmp RETAIN",
           "broken accept-tail-called"},
          {"got", "callq _f | movq %rax, %rdi | callq *RETAIN@GOTPCREL(%rip) | retq",
           "broken call-through-got"},
          {"kept",
           "movq RETAIN@GOTPCREL(%rip), %r15 | callq _f | movq %rax, %rdi | callq *%r15 | movq "
           "%rbx, %r15 | callq *%r15 | retq",
           "broken call-through-got"},
          {"wrapped",
           "callq _f | movq %rax, %rdi | callq _wrapped_helper | retq | _wrapped_helper: jmp "
           "RETAIN",
           "broken not-a-stub"},
          {"outlined",
           "callq _f | callq _outlined_helper | retq | _outlined_helper: movq %rax, %rdi | jmp "
           "RETAIN",
           "broken outlined-marker"},
          {"other", "callq _f | movq %rbx, %rdi | callq RETAIN | retq", "broken other-object"},
          {"inside", ".byte 0x48, 0xb8, 1, 2, 3 | callq RETAIN | retq", ""}, // One movabsq
          {"data", "retq | .data_region | callq RETAIN | .end_data_region", ""},
      });
}

TEST_CASE("32-bit sites before and after their caller check") {
  for (const Target target : {Target::Arm, Target::Thumb})
    checkSites(target, "ios5", "ios9",
               {
                   {"plain", "bl _f | mov r7, r7 | bl RETAIN | pop {r7, pc}",
                    "broken no-caller-check", "intact marker"},
                   {"switching", "blx r3 | mov r7, r7 | blx RETAIN | pop {r7, pc}",
                    "broken no-caller-check", "intact marker"},
                   {"late", "bl _f | str r1, [sp, #4] | mov r7, r7 | bl RETAIN | pop {r7, pc}",
                    "broken no-caller-check", "broken late-marker"},
                   {"tail", "bl _f | mov r7, r7 | pop {r7, lr} | b RETAIN",
                    "broken no-caller-check", "intact marker"},
                   {"other", "bl _f | mov r7, r7 | mov r0, r4 | bl RETAIN | pop {r7, pc}",
                    "broken other-object", "hazard false-handshake"},
               });
  checkSites(Target::I386, "ios9", "ios10",
             {
                 {"stored", "calll _f | movl %ebp, %ebp | movl %eax, (%esp) | calll RETAIN | retl",
                  "broken no-caller-check", "intact marker"},
                 {"pushed",
                  "calll _f | movl %ebp, %ebp | addl $4, %esp | pushl %eax | calll RETAIN | retl",
                  "broken no-caller-check", "intact marker"},
                 {"popped",
                  "calll _f | addl $16, %esp | movl %ebp, %ebp | pushl %eax | calll RETAIN | retl",
                  "broken no-caller-check", "broken late-marker"},
                 {"other", "calll _f | movl %ebp, %ebp | movl %esi, (%esp) | calll RETAIN | retl",
                  "broken other-object", "hazard false-handshake"},
             });
}

TEST_CASE("the oldest design compares objects, and so has no hazard") {
  checkSites(Target::Arm64, "ios8", "ios9",
             {{"other", "bl _f | mov x29, x29 | mov x0, x20 | bl RETAIN | ret",
               "broken other-object", "hazard false-handshake"}});
}

TEST_CASE("ARM and Thumb functions in one object call each other") {
  Binaries binaries;
  const auto slice = scanOne(
      binaries.assemble(Target::Thumb,
                        ".subsections_via_symbols | .thumb | .thumb_func _t | _t: bl _f | mov r7, "
                        "r7 | bl _a | pop {r7, pc} | .p2align 2 | .arm | .globl _a | _a: b RETAIN"),
      "ios9");
  CHECK(verdictsOf(slice) == std::vector<std::string>{"a intact marker"});
  CHECK(slice.sites.at(0).deciding().function == "t");
  CHECK(bits(slice.sites.at(0).deciding().returnAddress) == 4);
}

TEST_CASE("a Thumb blx is found with either distance that an object may give it") {
  Binaries binaries;
  std::string bytes = contentOf(
      binaries.assemble(Target::Thumb, ".thumb_func _a | _a: bl _f | mov r7, r7 | blx RETAIN"));
  // From address 6 to address 0: counted from the aligned address, or from the real one.
  for (const char* const blx : {"\xff\xf7\xfc\xef", "\xff\xf7\xfb\xef"}) {
    bytes.replace(bytes.find("\x3f\x46") + 2, 4, blx);
    CHECK(verdictsOf(scanOne(binaries.write("a.o", bytes))) ==
          std::vector<std::string>{"a intact marker"});
  }
}

TEST_CASE("a constant before a Thumb function does not put the reading out of step") {
  Binaries binaries;
  CHECK(verdictsOf(scanOne(binaries.assemble(
            Target::Thumb,
            ".thumb_func _e | _e: ldr r0, 1f | bx lr | .data_region | 1: .long 0xffff0000 | "
            ".end_data_region | .thumb_func _a | _a: blx _f | mov r7, r7 | blx RETAIN"))) ==
        std::vector<std::string>{"a intact marker"});
}

TEST_CASE("x86 code is read backwards also where a false decoding stays out of step for long") {
  Binaries binaries;
  // Read from its last byte on, each push gives two other valid instructions.
  const auto slice = scanOne(binaries.assemble(
      Target::I386,
      "_a: .irp pad, 0, 1, 2, 3, 4, 5 | .rept 40 | pushl 0x750b8(%esi) | .endr | calll _f | addl "
      "$16, %esp"
      "| .fill \\pad, 1, 0x90 | movl %ebp, %ebp | pushl %eax | calll RETAIN | .endr"));
  CHECK(verdictsOf(slice) == std::vector<std::string>(6, "a broken late-marker"));
}

TEST_CASE("a call that jumps to another call's accept is reported beside it") {
  Binaries binaries;
  const auto slice = scanOne(binaries.assemble(
      Target::Arm64,
      "_a: cbz x1, 2f | bl _f | 1: mov x29, x29 | bl RETAIN | ret | 2: bl _g | b 1b"));
  CHECK(verdictsOf(slice) == std::vector<std::string>{"a intact return-address"});
  REQUIRE(slice.joiningCalls() == 1);
  CHECK(slice.sites.at(0).approaches.at(1).finding->instruction.address == Address{24});
}

TEST_CASE("a helper is one site, as bad as the worst of its callers") {
  Binaries binaries;
  const auto slice = scanOne(
      binaries.assemble(Target::Arm64, "_good: bl _f | mov x29, x29 | bl _take | ret | _bad: bl _f "
                                       "| mov x0, x19 | bl _take | ret | _take: b RETAIN"));
  CHECK(verdictsOf(slice) == std::vector<std::string>{"take hazard false-handshake"});
  CHECK(slice.sites.at(0).approaches.size() == 2);
  CHECK(slice.sites.at(0).deciding().function == "bad");
  CHECK(slice.sites.at(0).deciding().finding->instruction.text == "bl take");
}

TEST_CASE("a callee that calls its offer is named, with the stack protector if it has one") {
  Binaries binaries;
  const auto slice =
      scanOne(binaries.assemble(Target::Arm64, "_fine: b OFFER | _slow: bl OFFER | ret | _guarded: "
                                               "bl OFFER | b.ne 1f | ret | 1: bl ___stack_chk_fail"
                                               "| _inlined: bl OFFER | mov x29, x29 | bl RETAIN | "
                                               "ret | _manual: bl _objc_autorelease | ret"));
  REQUIRE(slice.calledOffers.size() == 2);
  CHECK(slice.calledOffers[0].function == "slow");
  CHECK_THAT(std::string(slice.calledOffers[0].finding.remedy), !Has("protector"));
  CHECK(slice.calledOffers[1].function == "guarded");
  CHECK_THAT(std::string(slice.calledOffers[1].finding.remedy), Has("protector"));
}

TEST_CASE("clang's code is intact on every target, but for the call that needs a clean-up") {
  Binaries binaries;
  for (const TargetInfo& target : targets) {
    CAPTURE(target.name);
    const auto slice = scanOne(binaries.compile(target.target, objectiveCSample), "ios12");
    CHECK(slice.target == target.target);
    REQUIRE(slice.sites.size() == 4);
    for (const scan::Site& site : slice.sites) {
      CAPTURE(site.function, site.deciding().explanation());
      CHECK(name(site.verdict()) == (site.function == "+[Shop watch]" ? "broken" : "intact"));
    }
  }
}
