// The kinds of file that can be scanned, what is counted in them, and what damage does.
#include "binaries.h"

#include "elision/tests/support/catch.h"
#include "elision/tools/report/scan/report.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <random>

using namespace elision;
using namespace elision::test;
using Parsed = nlohmann::json;
using Words = std::vector<std::string>;

namespace {

const char* const intactArm64 = "_a: bl _f | mov x29, x29 | bl RETAIN | ret";
const char* const brokenX86 =
    "_b: callq _f | addq $16, %rsp | movq %rax, %rdi | callq RETAIN | retq";

Words functionsOf(const scan::SliceReport& slice) {
  Words names;
  for (const scan::Site& site : slice.sites)
    names.emplace_back(site.function.starts_with("sub_") ? "sub_" : site.function);
  std::ranges::sort(names);
  return names;
}

void setWord(std::string& bytes, std::size_t offset, std::uint32_t value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

std::string universalOf(Binaries& binaries, Words files) {
  files.insert(files.begin(), {"llvm-lipo-19", "-create", "-output", binaries.path("Universal")});
  Binaries::tool(files);
  return binaries.path("Universal");
}

} // namespace

TEST_CASE("functions are named by symbols, else by Objective-C metadata, else by address") {
  const auto [target, flags] = GENERATE(
      table<Target, Words>({{Target::Arm64, {"-no_objc_relative_method_lists"}},
                            {Target::Arm64, {"-fixup_chains", "-objc_relative_method_lists"}},
                            {Target::Arm64_32, {}},
                            {Target::X86_64, {"-fixup_chains"}}}));
  CAPTURE(info(target).name, flags);
  Binaries binaries;
  const std::string library =
      binaries.link(target, {binaries.compile(target, objectiveCSample)}, flags);
  const auto whole = scanOne(library);
  CHECK(functionsOf(whole) ==
        Words{"+[Shop watch]", "-[NSObject(Extras) extra:]", "-[Shop open]", "hidden"});
  Binaries::tool({"llvm-strip-19", "-x", library});
  const auto stripped = scanOne(library);
  CHECK(functionsOf(stripped) ==
        Words{"+[Shop watch]", "-[NSObject(Extras) extra:]", "-[Shop open]", "sub_"});
  CHECK(stripped.count(scan::Verdict::Broken) == 1);
}

TEST_CASE("a stub for a class message counts as a selector stub") {
  Binaries binaries;
  const std::string object = binaries.assemble(
      Target::Arm64,
      "_a: bl \"_objc_msgSendClass$with:and:$_OBJC_CLASS_$_Maker\" | nop | bl RETAIN");
  // No linker at hand makes such a stub, so this one is written out as lld's change describes it.
  const std::string linked = binaries.link(
      Target::Arm64,
      {binaries.assemble(Target::Arm64,
                         "_a: bl Lstub | nop | bl RETAIN | ret"
                         "| .section __TEXT,__objc_stubs,regular,pure_instructions"
                         "| Lstub: adrp x0, _maker@PAGE | add x0, x0, _maker@PAGEOFF"
                         "| adrp x1, _with@PAGE | ldr x1, [x1, _with@PAGEOFF] | b _objc_msgSend"
                         "| .data | .p2align 3 | _maker: .quad 0 | _with: .quad _name"
                         "| _name: .asciz \"with:and:\"")});
  for (const std::string& file : {object, linked}) {
    const auto slice = scanOne(file);
    CHECK(slice.selectorStubs == 1);
    CHECK(slice.selectorStubCalls == 1);
  }
}

TEST_CASE("stubs, entry points and conformances are counted, and their savings estimated") {
  Binaries binaries;
  const std::string object = binaries.assemble(
      Target::Arm64, "_a: .rept 9 | bl _objc_msgSend$one | .endr | bl _objc_msgSend$two | bl CLAIM"
                     "| .rept 6 | bl _objc_msgSend | .endr | mov x29, x29 | bl RETAIN"
                     "| bl _objc_release_x19 | bl _objc_release_x19 | bl _objc_retain_x1"
                     "| mov x0, x20 | bl _objc_release | mov x0, x16 | bl _objc_release | ldr x0, "
                     "[sp] | b _objc_release"
                     "| .section __TEXT,__swift5_proto | .long 0, 0, 0");
  const std::pair<std::string, int> filesAndStubSizes[] = {
      {object, 32},
      {binaries.link(Target::Arm64, {object}), 32},
      {binaries.link(Target::Arm64, {object}, {"-objc_stubs_small"}), 12}};
  for (const auto& [file, stubSize] : filesAndStubSizes) {
    const auto slice = scanOne(file);
    CHECK(slice.selectorStubs == 2);
    CHECK(slice.selectorStubCalls == 10);
    CHECK(slice.registerEntryPoints == 2);
    CHECK(slice.swiftConformances == 3);
    const auto [sends, counts, markers] = slice.savings.value();
    CHECK(sends.saved == 10 * 8 - 2 * stubSize);
    CHECK(sends.possible == 6 * 8 - 32);
    CHECK(std::pair(counts.saved, counts.possible) == std::pair<std::int64_t, std::int64_t>(12, 4));
    CHECK(std::pair(markers.saved, markers.possible) ==
          std::pair<std::int64_t, std::int64_t>(4, 4));
  }
  const auto intel = scanOne(binaries.link(
      Target::X86_64,
      {binaries.assemble(Target::X86_64, "_a: callq _objc_msgSend$one | jmp _objc_msgSend$two")}));
  CHECK(intel.selectorStubs == 2);
  CHECK_FALSE(intel.savings);
}

TEST_CASE("imports are held against the binary's own deployment target") {
  Binaries binaries;
  const std::string object = binaries.assemble(
      Target::Arm64,
      ".weak_reference _objc_retain_x1 | _a: bl _objc_alloc_init | bl CLAIM | b _objc_retain_x1");
  const auto slice = scanOne(binaries.link(Target::Arm64, {object}));
  CHECK(slice.deployment == "iOS 15.0");
  REQUIRE(slice.newerImports.size() == 2);
  for (const scan::NewerImport& import : slice.newerImports) {
    CHECK(import.firstRelease->number == 866);
    CHECK(import.weak == (import.symbol == "objc_retain_x1"));
  }
  CHECK(scanOne(binaries.link(Target::Arm64, {object}, {"-platform_version", "ios", "16", "16"}))
            .newerImports.empty());
  CHECK(test::elision({"scan", object, "--fail-on", "newer-import"}).status == 1);
}

TEST_CASE("the first x86-64 call is pooled only where binding is lazy") {
  Binaries binaries;
  const std::string object =
      binaries.assemble(Target::X86_64, "_a: callq _f | movq %rax, %rdi | callq RETAIN | retq");
  const std::string lazy = binaries.link(Target::X86_64, {object});
  CHECK(scanOne(lazy, "macos11").firstCallUnbound);
  CHECK_FALSE(scanOne(lazy, "macos12").firstCallUnbound);
  CHECK_FALSE(scanOne(binaries.link(Target::X86_64, {object}, {"-fixup_chains"}), "macos11")
                  .firstCallUnbound);
}

TEST_CASE("archives name their members, also inside a universal file") {
  Binaries binaries;
  const std::string member =
      binaries.write("a_name_of_more_than_sixteen_letters.o",
                     contentOf(binaries.assemble(Target::Arm64, intactArm64)));
  for (const std::string format : {"darwin", "gnu"}) {
    const std::string archive = binaries.path(format + ".a");
    Binaries::tool({"llvm-ar-19", "--format=" + format, "rcs", archive, member,
                    binaries.write("notes.txt", "odd")});
    const auto report = scan::scanPaths({archive});
    REQUIRE(report.slices.size() == 1);
    CHECK(report.slices[0].path == archive + "(a_name_of_more_than_sixteen_letters.o)");
    CHECK(report.count(scan::Verdict::Intact) == 1);
    CHECK(report.skipped.at(0).path == archive + "(notes.txt)");
  }
  Binaries::tool({"llvm-ar-19", "--format=darwin", "rcs", binaries.path("arm.a"), member});
  Binaries::tool({"llvm-ar-19", "--format=darwin", "rcs", binaries.path("intel.a"),
                  binaries.assemble(Target::X86_64, brokenX86)});
  const auto both =
      scan::scanPaths({universalOf(binaries, {binaries.path("arm.a"), binaries.path("intel.a")})});
  CHECK(both.count(scan::Verdict::Intact) == 1);
  CHECK(both.count(scan::Verdict::Broken) == 1);
}

TEST_CASE("the command scans an app, names what it cannot read, and gates on what it finds") {
  Binaries binaries;
  const std::string arm =
      binaries.link(Target::Arm64, {binaries.assemble(Target::Arm64, intactArm64)});
  const std::string intel =
      binaries.link(Target::X86_64, {binaries.assemble(Target::X86_64, brokenX86)});
  const std::string main =
      binaries.write("A.app/A", contentOf(universalOf(binaries, {arm, intel})));
  std::filesystem::create_symlink("A", binaries.path("A.app/0-link"));
  std::filesystem::create_directory_symlink("..", binaries.path("A.app/Up"));
  binaries.write("A.app/Info.plist", "<plist/>");
  std::string bytes = contentOf(arm);
  const std::string cut = binaries.write("A.app/Frameworks/Cut", bytes.substr(0, 2000));
  setWord(bytes, bytes.find(std::string("\x2c\0\0\0\x18\0\0\0", 8)) + 16, 1); // cryptid
  binaries.write("A.app/Frameworks/Encrypted", bytes);
  setWord(bytes, 4, 0x01000012);
  binaries.write("A.app/Frameworks/Power", bytes);
  const std::string app = binaries.path("A.app");

  const Finished finished = test::elision({"scan", app, "--json"});
  CHECK(finished.status == 0);
  const Parsed json = Parsed::parse(finished.out);
  CHECK(json["format"] == 1);
  REQUIRE(json["slices"].size() == 2);
  const Parsed& slice = json["slices"][0];
  CHECK(slice["path"] == main);
  CHECK(slice["target"] == "x86_64");
  CHECK(slice["accepts"] == Parsed{{"objc_retainAutoreleasedReturnValue", 1},
                                   {"objc_unsafeClaimAutoreleasedReturnValue", 0},
                                   {"objc_claimAutoreleasedReturnValue", 0}});
  CHECK(slice["totals"] == Parsed{{"intact", 0}, {"broken", 1}, {"hazard", 0}});
  CHECK(slice["sites"][0]["function"] == "b");
  CHECK(slice["sites"][0]["instruction"]["text"] == "addq $0x10, %rsp");
  CHECK(json["slices"][1]["sites"][0]["verdict"] == "intact");
  const std::string address = slice["sites"][0]["address"];
  CHECK_THAT(Binaries::tool({"llvm-objdump-19", "-d", "--no-show-raw-insn",
                             "--start-address=" + address, intel}),
             Has(address.substr(2) + ":      \tcallq"));
  REQUIRE(json["skipped"].size() == 3);
  CHECK_THAT(finished.err, Has("Cut (arm64): damaged") && Has("Encrypted (arm64): encrypted") &&
                               Has("another CPU (ppc64)"));

  const Finished text = test::elision({"scan", app, "--fail-on", "broken"});
  CHECK(text.status == 1);
  CHECK(text.out.starts_with("2 accepts: 1 intact, 1 broken, 0 hazards\n"));
  CHECK_THAT(text.out, Has("Broken: interrupted-call") && Has("callq f\n") && Has("encrypted"));
  CHECK(test::elision({"scan", app, "--fail-on", "hazard"}).status == 3);
  CHECK(test::elision({"scan", app, "--fail-on", "hazard", "--fail-on", "skipped"}).status == 1);
  CHECK(test::elision({"scan", main, "--fail-on", "broken", "--target", "arm64"}).status == 0);

  binaries.write("Empty/readme", "");
  const std::pair<Words, const char*> refusals[] = {
      {{"scan"}, "needs a file"},
      {{"scan", main, "--target", "thumb"}, "no slice for thumb, only for x86_64, arm64"},
      {{"scan", main, "--target", "arm64*,i386"}, "no slice for i386, only for arm64, x86_64"},
      {{"scan", main, binaries.path("absent")}, "absent: No such file"},
      {{"scan", cut}, "Cut (arm64): damaged"},
      {{"scan", programPath()}, "ELF"},
      {{"scan", binaries.path("Empty")}, "holds no Mach-O file"}};
  for (const auto& [arguments, words] : refusals) {
    const Finished refused = test::elision(arguments);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, Has(words));
  }
}

TEST_CASE("a symbol's name stays text in both reports") {
  Binaries binaries;
  std::string bytes = contentOf(binaries.assemble(
      Target::Arm64,
      "_abcdef: bl _f | bl RETAIN | mov x29, x29 | bl _f | mov x29, x29 | bl RETAIN"));
  bytes.replace(bytes.find("abcdef"), 6, "\x1b[2J\"\xff");
  const std::string file = binaries.write("odd.o", bytes);
  CHECK_THAT(test::elision({"scan", file}).out, Has("\\x1b[2J") && !Has("\x1b"));
  const Parsed sites =
      Parsed::parse(test::elision({"scan", file, "--json"}).out)["slices"][0]["sites"];
  REQUIRE(sites.size() == 2);
  for (const Parsed& site : sites)
    CHECK(site["function"] == "\x1b[2J\"\ufffd");
}

TEST_CASE("seeded damage to headers, tables and sizes gives a report or a cause") {
  Binaries binaries;
  Words originals;
  for (const Target target : {Target::Arm64, Target::Thumb, Target::X86_64, Target::I386})
    originals.push_back(binaries.compile(target, objectiveCSample));
  originals.push_back(binaries.link(Target::Arm64, {originals[0]},
                                    {"-fixup_chains", "-objc_relative_method_lists", "-x"}));
  originals.push_back(binaries.link(Target::X86_64, {originals[2]}, {"-x"}));
  originals.push_back(universalOf(binaries, {originals[1], originals[3]}));
  originals.push_back(binaries.path("all.a"));
  Binaries::tool(
      {"llvm-ar-19", "--format=darwin", "rcs", originals.back(), originals[0], originals[2]});

  constexpr std::uint32_t extremes[] = {0, 1, 8, 0xff, 0x1000, 0x7fffffff, 0x80000000, 0xffffffff};
  const char* const rounds = std::getenv("ELISION_DAMAGE_ROUNDS");
  std::mt19937 random(6);
  int scanned = 0;
  int refused = 0;
  for (const std::string& path : originals) {
    const std::string original = contentOf(path);
    // Most of a dylib is padding, so only words that hold something are damaged.
    std::vector<std::size_t> places;
    for (std::size_t offset = 0; offset + 4 <= original.size(); offset += 4)
      if (original.compare(offset, 4, std::string(4, '\0')) != 0)
        places.push_back(offset);
    for (int round = 0; round < (rounds != nullptr ? std::stoi(rounds) : 150); ++round) {
      std::string bytes = original;
      for (unsigned count = 1 + random() % 4; count > 0; --count) {
        const std::size_t place = places[random() % places.size()];
        if (random() % 2 == 0)
          setWord(bytes, place, extremes[random() % std::size(extremes)]);
        else
          bytes[place + random() % 4] = static_cast<char>(random());
      }
      const std::vector<char> exact(bytes.begin(),
                                    bytes.end() - (round % 16 == 0 ? random() % bytes.size() : 0));
      const auto report = scan::scanBytes("damaged", {exact.data(), exact.size()}, {.threads = 1});
      const scan::Review review(report);
      scan::writeText(review, {.shown = 20, .isVerbose = true}, {}, [](std::string_view) {});
      scan::writeJson(review, [](std::string_view) {});
      scanned += report.slices.empty() ? 0 : 1;
      refused += report.skipped.empty() ? 0 : 1;
      if (report.slices.empty() && report.skipped.empty() && !path.ends_with(".a"))
        FAIL("round " << round << " of " << path << " went without a word");
    }
  }
  CHECK(scanned > 100);
  CHECK(refused > 100);
}
