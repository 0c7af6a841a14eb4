#include "elision/emulator/isa/isa.h"

namespace elision {

const Isa& isaOf(Target target) {
  // In the order of Target.
  static const Isa all[] = {makeArm64(Target::Arm64),
                            makeArm64(Target::Arm64e),
                            makeArm64(Target::Arm64_32),
                            makeArm(),
                            makeArm(),
                            makeX86_64(),
                            makeI386()};
  return all[static_cast<std::size_t>(target)];
}

Code words(std::initializer_list<std::uint32_t> values) {
  Code code;
  for (const std::uint32_t value : values)
    for (unsigned shift = 0; shift < 32; shift += 8)
      code.push_back(static_cast<std::uint8_t>(value >> shift));
  return code;
}

Code operator+(Code first, const Code& second) {
  for (const std::uint8_t byte : second)
    first.push_back(byte);
  return first;
}

std::vector<Register> registers(std::initializer_list<int> numbers) {
  std::vector<Register> list;
  for (const int id : numbers)
    list.push_back(Register{id});
  return list;
}

} // namespace elision
