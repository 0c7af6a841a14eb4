// The code that a page shows: each function or stub that the trace enters, listed once.
#pragma once

#include "elision/emulator/run.h"

namespace elision {

struct ListedLine {
  Instruction instruction;
  Location location;
  std::string text;
};

struct Listing {
  enum class Kind : std::uint8_t {
    Function,
    Glue,    ///< A stub, or code that was added to make a pasted listing run.
    Outside, ///< A function of the runtime or the library. It has no lines.
  };

  Kind kind{};
  std::string name;
  std::vector<ListedLine> lines;
};

/// A line of a listing.
struct Spot {
  std::size_t listing = 0;
  std::size_t line = 0;
};

class Listings {
public:
  explicit Listings(const Run& run) : run_(run) {}

  /// Lists the code around an instruction, unless that has been done.
  Spot instructionAt(Address code);
  /// The same for the function outside the program that begins there.
  Spot outsideAt(Address function);
  /// Only what is listed already.
  std::optional<Spot> find(Address code) const;

  const std::vector<Listing>& all() const { return listings_; }

private:
  void add(Listing::Kind kind, std::string name, std::vector<Instruction> instructions);

  const Run& run_;
  std::vector<Listing> listings_;
  std::map<Address, Spot> instructions_;
  std::map<Address, Spot> outside_;
};

} // namespace elision
