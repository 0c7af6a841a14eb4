// Swift's answer to "does this type conform to that protocol?", and what the answer costs.
//
// Before iOS 16 the runtime keeps a cache, and on a miss reads every conformance record of the
// program. From iOS 16, dyld has put the records into a table before the program is launched.
//
// The layouts are those of Swift's ABI. An offset counts from where it is stored.
//
//   record      an offset to a descriptor
//   descriptor  offsets to the protocol, the type and the witness table, then flags; four bytes
//   each.
//               The protocol's offset is odd if it leads to a pointer. Flags say so for the type.
//   metadata    a kind, then for a struct or an enum its type descriptor, for a class its
//   superclass
#pragma once

#include "elision/runtime_model/guest_memory.h"
#include "elision/runtime_model/platform.h"

#include <functional>
#include <map>
#include <vector>

namespace elision {

struct Conformance {
  enum class Result : std::uint8_t {
    Conforms,
    DoesNotConform,
    NeedsInstantiation, ///< It is conditional, or its witness table is made at run time.
    Unreadable,
  };
  Result result = Result::DoesNotConform;
  /// The witness table, the descriptor that is refused, or the address that cannot be read.
  Address address{};
};

class Conformances {
public:
  /// Finds an Objective-C class from the address of its name. Null if there is none.
  using ClassFinder = std::function<Address(Address name)>;

  /// `sections` hold the records.
  Conformances(const Platform& platform, const GuestMemory& memory,
               std::vector<AddressRange> sections, ClassFinder findClass);

  Conformance conformsToProtocol(Address metadata, Address protocol);
  /// Since launch.
  std::uint64_t recordsRead() const { return recordsRead_; }

private:
  /// A type, by its metadata or as records name it, and a protocol.
  using Question = std::pair<Address, Address>;

  struct Ancestor {
    Address metadata;
    /// Its type descriptor, or the class itself if it is Objective-C's.
    Address key;
  };

  template <class T>
  T load(Address address);
  Address pointerAt(Address address);
  Address follow(Address offset);
  Address followMaybeIndirect(Address offset);
  Address typeOf(Address descriptor);
  Conformance answerFrom(Address descriptor);
  std::vector<Ancestor> ancestry(Address metadata);
  void forEachDescriptor(const std::function<void(Address)>& visit);
  Conformance search(Address metadata, Address protocol);

  const GuestMemory& memory_;
  unsigned pointerSize_;
  std::vector<AddressRange> sections_;
  ClassFinder findClass_;
  /// From a record's type and protocol to its descriptor. Made before launch, where there is one.
  std::optional<std::map<Question, Address>> table_;
  std::map<Question, Conformance> cache_;
  std::uint64_t recordsRead_ = 0;
  std::optional<Address> unreadable_;
};

} // namespace elision
