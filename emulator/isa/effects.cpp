#include "elision/emulator/isa/effects.h"

#include <algorithm>

namespace elision {
namespace {

void addOnce(std::vector<Register>& list, Register reg) {
  if (reg != Register::None && std::ranges::find(list, reg) == list.end())
    list.push_back(reg);
}

} // namespace

std::vector<Register> Effects::registersRead() const {
  std::vector<Register> list;
  const auto read = [&](const Operand& operand) {
    addOnce(list, operand.reg);
    addOnce(list, operand.index);
  };
  for (const Assignment& assignment : assignments) {
    std::ranges::for_each(assignment.from, read);
    if (assignment.to.kind == Operand::Kind::Memory)
      read(assignment.to);
  }
  if (test)
    read(test->tested);
  read(through);
  return list;
}

std::vector<Register> Effects::registersWritten() const {
  std::vector<Register> list;
  for (const Assignment& assignment : assignments)
    if (assignment.to.kind == Operand::Kind::Register)
      addOnce(list, assignment.to.reg);
  return list;
}

} // namespace elision
