// The records are laid out as Metadata.h and MetadataValues.h in Swift's source lay them out.
#include "elision/tests/emulator/run_fixture.h"

namespace elision::test {
namespace {

constexpr std::string_view swiftRecords = R"(
.section __TEXT,__const
.p2align 2
_protocol: .long 0x43, 0, 0
_otherProtocol: .long 0x43, 0, 0
_directType: .long 0x51, 0, 0
_indirectType: .long 0x52, 0, 0
_plainType: .long 0x51, 0, 0
_conditionalType: .long 0xd1, 0, 0
_baseType: .long 0x50, 0, 0
_derivedType: .long 0x50, 0, 0
_directRecord: .long _protocol - ., _directType - ., _directTable - ., 0
_indirectRecord: .long _protocolPointer - . + 1, _typePointer - ., _indirectTable - ., 1 << 3
_conditionalRecord: .long _protocol - ., _conditionalType - ., _directTable - ., 1 << 8
_baseRecord: .long _protocol - ., _baseType - ., _baseTable - ., 0
.section __TEXT,__swift5_proto
.long _directRecord - ., _indirectRecord - ., _conditionalRecord - ., _baseRecord - .
.data
.p2align 3
_protocolPointer: .quad _protocol
_typePointer: .quad _indirectType
_direct: .quad 0x200, _directType
_indirect: .quad 0x201, _indirectType
_plain: .quad 0x200, _plainType
_conditional: .quad 0x200, _conditionalType
_base: .quad _base, 0, 0, 0, 2, 0, 0, 0, _baseType
_derived: .quad _derived, _base, 0, 0, 2, 0, 0, 0, _derivedType
_directTable: .quad _directRecord
_indirectTable: .quad _indirectRecord
_baseTable: .quad _baseRecord
)";

/// Traps unless the answer is `table`, or null if that is empty.
std::string ask(std::string_view type, std::string_view table,
                std::string_view protocol = "protocol") {
  const auto address = [](std::string_view reg, std::string_view symbol) {
    return fmt::format("adrp {0}, _{1}@PAGE\nadd {0}, {0}, _{1}@PAGEOFF\n", reg, symbol);
  };
  return address("x0", type) + address("x1", protocol) + "bl _swift_conformsToProtocol\n" +
         (table.empty() ? "mov x1, #0\n" : address("x1", table)) +
         "cmp x0, x1\nb.eq 1f\nbrk #1\n1:\n";
}

TEST_CASE("a conformance is found from its record, at a cost that depends on the release") {
  const auto [release, recordsPerMiss] =
      GENERATE(table<const char*, unsigned>({{"ios15", 4}, {"ios16", 0}}));
  const std::string questions = ask("direct", "directTable") + ask("indirect", "indirectTable") +
                                ask("plain", "") + ask("direct", "", "otherProtocol") +
                                ask("derived", "baseTable") + ask("base", "baseTable");
  const Run run = runAssembly(arm64Main(questions + questions) + std::string(swiftRecords),
                              Target::Arm64, under(release));
  CHECK(endOf(run) == "returned");
  // Asking about the derived class has cached the answer for its base.
  CHECK(run.cost.conformanceRecordsRead == 5 * recordsPerMiss);
}

TEST_CASE("a class's own conformance wins over the one that it inherits") {
  const std::string own = ".section __TEXT,__const\n_ownRecord: .long _protocol - ., _derivedType "
                          "- ., _directTable - ., 0\n"
                          ".section __TEXT,__swift5_proto\n.long _ownRecord - .\n";
  CHECK(
      endOf(runAssembly(arm64Main(ask("derived", "directTable")) + std::string(swiftRecords) + own,
                        Target::Arm64, under(GENERATE("ios15", "ios16")))) == "returned");
}

TEST_CASE("a conditional conformance is refused, and so is metadata that is not there") {
  const RunOptions options = under(GENERATE("ios15", "ios16"));
  const auto ending = [&](const std::string& body) {
    return endOf(runAssembly(arm64Main(body) + std::string(swiftRecords), Target::Arm64, options));
  };
  CHECK_THAT(ending(ask("conditional", "")), Has("fault") && Has("conditional"));
  CHECK_THAT(ending("mov x0, #8\nbl _swift_conformsToProtocol"), Has("0x8, which is not mapped"));
}

} // namespace
} // namespace elision::test
