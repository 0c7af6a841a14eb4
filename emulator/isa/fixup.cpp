#include "elision/emulator/isa/fixup.h"

#include <cstdlib>

namespace elision {

const Relocation& Fixup::partner(std::span<const Relocation> records, unsigned type) {
  if (records.size() < 2 || records[1].type != type)
    fail(records[0], "a relocation lacks its second half");
  return records[1];
}

void Fixup::checkReach(const Relocation& record, std::int64_t displacement, unsigned width) {
  const std::int64_t reach = std::int64_t{1} << (width - 1);
  if (displacement < -reach || displacement >= reach)
    fail(record, "an instruction cannot reach what it refers to");
}

void Fixup::refuseType(const Relocation& record) {
  fail(record, "relocations of type " + std::to_string(record.type) + " are not supported");
  std::abort(); // The compiler does not know that no override of fail returns.
}

std::size_t Fixup::applySubtraction(std::span<const Relocation> records) {
  constexpr unsigned unsignedType = 0;
  const Relocation& subtrahend = records[0];
  const Relocation& minuend = partner(records, unsignedType);
  const unsigned width = subtrahend.width();
  store(subtrahend, width, resolve(minuend, load(subtrahend, width)) - resolve(subtrahend, 0));
  return 2;
}

std::size_t Fixup::applySectionDifference(std::span<const Relocation> records) {
  constexpr unsigned pairType = 1;
  const Relocation& record = records[0];
  const Relocation& pair = partner(records, pairType);
  store(record, record.width(), load(record, record.width()) + slide(record) - slide(pair));
  return 2;
}

} // namespace elision
