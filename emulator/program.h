// A loaded program, for the reports: what is at an address, and where it came from.
#pragma once

#include "elision/emulator/code/disassembler.h"
#include "elision/emulator/loader/image.h"

#include <deque>
#include <memory>

namespace elision {

class InstructionCache;

/// The function that a lazy pointer leads to until it is bound.
inline constexpr std::string_view binderName = "dyld_stub_binder";

struct Location {
  /// For a pasted listing, the address that the listing shows. For a linked
  /// file or a member of an archive, the address in that file.
  Address address{};
  /// Without its underscore. Outside the program it may be a phrase: "the stand-in for make".
  /// Empty for code before any label.
  std::string function;
  std::uint64_t offset = 0;
  /// Empty, and 0, where there is none.
  std::string file;
  unsigned line = 0;
  /// That line of source, where the instruction was compiled from one.
  std::string source;
  /// That line of assembly or of a listing, as the user wrote it.
  std::string written;
  bool inProgram = false;
  bool isStub = false;
};

/// Not for use by two threads at once.
class Program {
public:
  Program(std::vector<Unit> units, Target target);
  ~Program();

  const std::vector<Unit>& units() const { return *units_; }
  Target target() const { return target_; }
  /// The program itself, which is the first of `images`.
  const Image& image() const { return images_->front(); }
  const std::deque<Image>& images() const { return *images_; }
  /// The image that has a segment there, or else the first.
  const Image& imageAt(Address address) const;
  const GuestMemory& memory() const;
  const Disassembler& disassembler() const { return disassembler_; }

  /// The code that a pointer leads to.
  CodeAddress codeAt(Address pointer) const { return elision::codeAt(target_, pointer); }

  Location locate(CodeAddress code) const;
  /// Where the function begins that holds it.
  CodeAddress startOf(CodeAddress code) const;
  /// The function, stub or library function that starts exactly there. Empty if none does.
  std::string_view nameAt(CodeAddress code) const;
  /// The address that reports show for it.
  Address shownAddress(Address address) const;
  std::optional<Instruction> decode(CodeAddress code) const;
  /// The same for code that is asked for again and again, which is decoded only once. Null outside
  /// the images' code. What lies before `floor` may be data.
  const Instruction* recall(CodeAddress code, CodeAddress floor = CodeAddress::Null) const;
  /// What `recall` keeps.
  InstructionCache& instructions() const;
  /// The text of an instruction, with a name in place of its destination.
  std::string spell(const Instruction& instruction) const;
  /// The instruction that ends at `code`, if it has run.
  std::optional<Instruction> before(CodeAddress code) const;
  /// Every instruction of the function or stub that holds `code`, or the `limit` nearest to it.
  std::vector<Instruction> functionAround(CodeAddress code, std::size_t limit) const;
  /// The name of the class at an address.
  std::string className(Address cls) const;

private:
  friend class Process;
  struct Parts;

  /// With the same units and images, and nothing in memory.
  static std::shared_ptr<Program> afresh(const Program& loaded);

  const UnitLine* writtenLine(Address address) const;
  /// From the nearest symbol, or the start of the section, to the next or the end.
  AddressRange extentOf(Address address) const;

  /// Fresh processes of one program share its units and images.
  std::shared_ptr<const std::vector<Unit>> units_;
  Target target_;
  Disassembler disassembler_;
  std::shared_ptr<const std::deque<Image>> images_;
  std::unique_ptr<Parts> parts_;
  /// Sorted.
  std::vector<CodeAddress> executed_;
  std::map<Address, std::string> classNames_;
};

} // namespace elision
