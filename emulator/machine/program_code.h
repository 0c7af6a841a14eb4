// A loaded program, as the flow graph sees it.
#pragma once

#include "elision/emulator/code/code_view.h"
#include "elision/emulator/program.h"

namespace elision {

class ProgramCode : public CodeView {
public:
  explicit ProgramCode(const Program& program);

  std::optional<Instruction> decode(CodeAddress code,
                                    CodeAddress floor = CodeAddress::Null) const override;
  const Instruction* recall(CodeAddress code, CodeAddress floor) const override {
    return program_.recall(code, floor);
  }
  Place placeOf(CodeAddress code) const override;
  /// From the symbol at or before `code` to the next.
  AddressRange functionAround(CodeAddress code) const override;
  bool isText(CodeAddress code) const override;
  KnownFunction knownAt(CodeAddress code) const override;
  KnownFunction knownThrough(Address pointer) const override;

protected:
  const Program& program_;

private:
  bool hasText_;
  /// Most questions are about the same function as the one before.
  mutable AddressRange latest_;
};

} // namespace elision
