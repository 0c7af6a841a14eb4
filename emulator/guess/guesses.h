// Everything that is guessed: stand-ins for what nothing defines, invented arguments and memory,
// the branches that depend on them, and code that has no frame. It also gives the report an account
// of them. A policy says how much of it a run has.
#pragma once

#include "elision/emulator/guess/fragment.h"
#include "elision/emulator/guess/invented_memory.h"
#include "elision/emulator/guess/stand_ins.h"
#include "elision/emulator/guess/steering.h"

namespace elision {

/// Whether the function around `code` is Swift's, or has no name and lies in a file that has Swift.
bool mayBeSwift(const Program& program, CodeAddress code);

/// What the report says of a run's guesses. The fields are those of `Run`.
struct GuessAccount {
  std::vector<std::string> standIns;
  std::vector<Guess> guesses;
  std::vector<std::string> restsOn;
  std::vector<std::string> notes;
};

class Guesses final : public Guesser {
public:
  Guesses(const Machine& machine, const RunOptions& options);
  Guesses(const Guesses&) = delete;

  StandIns& standIns() { return standIns_; }
  const StandIns& standIns() const { return standIns_; }
  InventedMemory& memory() { return memory_; }
  /// Null unless branches are steered.
  Steering* steering() { return steering_ ? &*steering_ : nullptr; }

  // For the library.

  Address function(std::string_view name) override { return standIns_.forFunction(name); }
  Address method(std::string_view selector) override { return standIns_.forSelector(selector); }
  bool hasChosenMethod(std::string_view selector) override { return standIns_.isChosen(selector); }
  Address symbol(std::string_view name) override { return standIns_.reserve(name); }
  void passOver(std::string_view selector) override { standIns_.passOver(selector); }
  void noteClass(std::string_view name) override { standIns_.noteClass(name); }
  bool presumesClass(std::string_view name) override { return standIns_.presumesClass(name); }
  std::optional<bool> isStatedToPool(std::string_view function) override;
  void noteAssumedReturn(std::string_view function, ObjectRef object) override {
    doubts_.noteOffer(Guess::Kind::Assumed, function, object);
  }
  bool isInventing() const override { return policy_.area != InventedArea::None; }
  bool isInvented(std::uint64_t value) const override;
  ObjectRef offerFor(ObjectRef result) override;

  // Before the run.

  /// `code` has no frame and no caller. A tail call out of it returns to `exit`.
  void followFragment(AddressRange code, CodeAddress exit) {
    fragment_.emplace(machine_, code, exit);
  }
  /// Takes it that the result of `call` is accepted, and that `acceptSite` leads to `accept`.
  void assumeHandshake(CodeAddress call, CodeAddress acceptSite, Address accept);
  /// The route must outlive the run.
  void prepare(const GuessPolicy& policy, const Route& route);

  // On the way to the entry.

  void beginInitialiser(CodeAddress function);
  /// Lets a new object stand for one that others hold, and fills those of its fields. What
  /// constructors have filled is kept, but counts as a guess all the same.
  void inventObject(ObjectRef object, AddressRange fields, bool areConstructed);
  /// Fills the registers and the stack of the frame that is about to be entered.
  void beginEntry(CodeAddress entry);

  // During the run.

  /// Whether a guess may have led to the address that the current instruction uses.
  bool mayHaveMisled() const;
  /// Starts to count a value that is no object as an invented one, if it may be one.
  bool adopt(ObjectRef value);
  /// Where a jump to something other than code leads, if anywhere.
  std::optional<Address> redirect(Address destination);
  /// Runs a host function, and stands in for it if it fails on what may have been invented.
  void serve(Address function, const Handler& handler);

  // After it.

  Findings findings(const Ending& ending);
  bool wasForced() const { return steering_ && steering_->findings().wasForced; }
  /// Whether the problem may be the doing of a guess, and not of the program.
  bool isGuessed(const Problem& problem) const;
  GuessAccount account() const;

private:
  void serveWithTaint(Address function, const Handler& handler);
  bool isHandedGuess(std::string_view function);

  Machine machine_;
  GuessPolicy policy_;
  std::optional<Steering> steering_;
  Doubts doubts_;
  StandIns standIns_;
  InventedMemory memory_;
  std::optional<Fragment> fragment_;
  /// The host function that is under way, if it was handed a guess.
  Address handedGuess_{};
  CodeAddress acceptSite_{};
  Address accept_{};
};

} // namespace elision
