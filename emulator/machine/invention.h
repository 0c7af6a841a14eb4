// Supplies the memory that a pasted listing reads and nobody pasted.
//
// Every invented word is a pointer to an invented object, chosen by the word's address, so reading
// twice gives the same and any value can be followed, retained or messaged. Such an object starts
// to be counted only when the runtime first meets it.
#pragma once

#include "elision/emulator/machine/invented_loops.h"
#include "elision/emulator/machine/memory.h"

#include <optional>

namespace elision {

class Machine;

class Invention {
public:
  enum class Scope : std::uint8_t {
    Nothing,
    Arguments,  ///< The entry is handed invented objects, whose fields can be read.
    Everything, ///< So can the stack, and any address that is not mapped.
  };

  explicit Invention(Machine& machine) : machine_(machine), loops_(machine) {}

  /// Fills the registers and the stack of a frame that is about to be entered.
  void begin(Scope scope);

  bool isActive() const { return scope_ != Scope::Nothing; }
  bool coversEverything() const { return scope_ == Scope::Everything; }
  /// Whether a value that is no object and no class may be taken for an invented object.
  bool mayAdopt(ObjectRef value) const;
  /// Maps and fills the pages of an access. False if they are not for it to invent.
  bool supply(AddressRange access);

  /// What the report says of it. Nothing if nothing was invented.
  std::optional<std::string> note() const;

private:
  std::uint64_t valueFor(Address address) const;
  void fill(AddressRange range);

  Machine& machine_;
  InventedLoops loops_;
  Scope scope_ = Scope::Nothing;
  std::size_t pages_ = 0;
};

} // namespace elision
