// Where an image's functions begin, which of them are Thumb, and which of their bytes are data.
#pragma once

#include "elision/emulator/code/code_view.h"
#include "elision/emulator/macho/functions.h"
#include "elision/emulator/scan/bound_image.h"

namespace elision::scan {

using macho::Function;

class CodeMap final : public CodeView {
public:
  CodeMap(const BoundImage& image, const Disassembler& disassembler);

  /// In order of address. Together they cover the sections of code.
  const std::vector<Function>& functions() const { return functions_; }
  const Function* functionAt(Address place) const;

  /// Visits the references in a function, but none in its data.
  void findReferences(const Function& function, Wanted wanted, ReferenceVisitor visit) const;
  /// The instructions that lie before `address`, back to the start of its function or to data.
  Bytes codeBefore(Address place) const;
  const Import* importCalledBy(const Instruction& instruction) const;

  /// Data gives an instruction that is not valid.
  std::optional<Instruction> decode(CodeAddress code,
                                    CodeAddress floor = CodeAddress::Null) const override;
  std::size_t plainSize(CodeAddress code) const override;
  Place placeOf(CodeAddress code) const override;
  AddressRange functionAround(CodeAddress code) const override;
  KnownFunction knownAt(CodeAddress code) const override;
  KnownFunction knownThrough(Address pointer) const override;

private:
  bool isData(Address place) const;
  void readDataInCode();
  /// The first range of data that ends after `address`.
  std::vector<AddressRange>::const_iterator dataFrom(Address address) const;

  const BoundImage& image_;
  std::vector<Function> functions_;
  std::vector<AddressRange> data_;
  /// Most questions are about the same function as the one before.
  mutable const Function* last_ = nullptr;
};

} // namespace elision::scan
