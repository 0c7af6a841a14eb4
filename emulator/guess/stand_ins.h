// Acts for the functions, methods and classes that nothing defines. callee.h says by which rules,
// and doubts.h what the result then rests on.
#pragma once

#include "elision/emulator/guess/doubts.h"
#include "elision/emulator/guess/policy.h"
#include "elision/emulator/options.h"

#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace elision {

class Steering;

class StandIns {
public:
  StandIns(const Machine& machine, const RunOptions& options, const GuessPolicy& policy,
           std::optional<Steering>& steering, Doubts& doubts)
      : machine_(machine), options_(options), policy_(policy), steering_(steering), doubts_(doubts),
        lookAhead_(machine), arguments_(machine), hasListing_(hasListing(machine.program)) {}

  LookAhead& lookAhead() { return lookAhead_; }
  /// A callee that returns there was not asked for an object by the program.
  void expectNothingAt(CodeAddress returnAddress) { lookAhead_.expectNothingAt(returnAddress); }
  /// The result of that call is accepted, whatever follows it.
  void expectAcceptAfter(CodeAddress call) { acceptedCall_ = call; }
  /// That host function is no part of the library, so its result needs no mending.
  void exempt(Address function) { exempt_.insert(function); }

  /// The address of a stand-in, made when first asked for.
  Address forFunction(std::string_view name) { return addressFor(name, false); }
  Address forSelector(std::string_view selector) { return addressFor(selector, true); }
  bool isChosen(std::string_view selector) {
    return statementOn(entryFor(selector, true).callee).has_value();
  }
  /// An address for a symbol that may be a function or a variable.
  Address reserve(std::string_view name);
  /// The symbol that `reserve` gave an address to. Empty if none.
  std::string_view reservedAt(Address address) const;
  /// Maps that variable and fills it, if source declares it as an object. False if not.
  bool supplyVariable(Address address);
  /// Acts in place of the library function at `function`, which could not do its work.
  void actFor(Address function);
  /// Whether that library function has been handed an object that a stand-in made.
  bool isHandedStandInObject(Address function);
  /// Whether the caller of that library function accepts or offers its result.
  bool owesObject(Address function);
  /// An object with one reference, for it to offer.
  ObjectRef makeResultFor(Address function);
  /// Whether a stand-in has guessed a result since that was last taken.
  bool hasGuessed() const { return hasGuessed_; }
  bool takeGuess() { return std::exchange(hasGuessed_, false); }
  /// Notes that a method that returns a struct has been passed over.
  void passOver(std::string_view selector);
  /// Notes a class that nothing defines.
  void noteClass(std::string_view name);
  /// Whether such a class is taken to exist, where the program asks for it by name.
  bool presumesClass(std::string_view name);
  /// What the user has said of it, if anything.
  std::optional<StandInKind> statementOn(const Callee& callee);

  /// From now on it is as if none had run, but for those that the user has named.
  void forgetUses();

  /// In the order in which they first ran.
  const std::vector<std::string>& used() const { return used_; }
  /// Whether a real callee might have kept the object alive.
  bool mayHold(ObjectId object) const { return held_.contains(object) || mayCount(object); }
  /// Whether it might have retained or released the object against the rules that we know.
  bool mayCount(ObjectId object) const {
    return loose_.contains(object) || (object != ObjectId::None && number(object) <= looseUpTo_);
  }
  /// The record of `Doubts`, each with the statement that would settle it.
  std::vector<Guess> guesses() const;
  std::vector<std::string> notes() const;

private:
  /// Of a loop that waits for nil. The first time, there are enough of them to show in a profile.
  static constexpr std::uint32_t firstTurns = 2000;
  static constexpr std::uint32_t laterTurns = 10;

  struct StandIn {
    Callee callee;
    std::optional<StandInKind> chosen{};
    Address address{};
    bool isStudied = false;
    bool hasRun = false;
    /// How it last returned.
    Returning::Way way{};
    /// How many more objects it returns before it ends a loop that waits for nil.
    std::uint32_t turnsLeft = firstTurns;
    /// What it lends, each time.
    ObjectRef lent{};
  };

  StandIn& entryFor(std::string_view name, bool isMethod);
  Address addressFor(std::string_view name, bool isMethod);
  void noteUse(StandIn& standIn);
  StandIn& replacing(Address function);
  void act(StandIn& standIn, bool replacesLibrary);
  Returning chooseReturning(const StandIn& standIn, bool replacesLibrary);
  void noteDoubts(const Callee& callee, const CallArguments& arguments, Returning::Way way);
  void holdArguments(const Callee& callee, bool replacesLibrary);
  void consumeArguments(const Callee& callee, const CallArguments& arguments);
  bool endsLoop(StandIn& standIn);
  void giveResult(StandIn& standIn, Returning returning);
  ObjectRef makeObject(const Callee& callee, Returning returning);
  bool isMadeByStandIn(const Object& object) const;
  void loosen(Object& object);
  void loosenEveryObject();

  Machine machine_;
  const RunOptions& options_;
  const GuessPolicy& policy_;
  std::optional<Steering>& steering_;
  Doubts& doubts_;
  LookAhead lookAhead_;
  ArgumentReader arguments_;
  CodeAddress acceptedCall_{};
  std::unordered_set<Address> exempt_;
  std::deque<StandIn> table_;
  std::map<std::pair<std::string, bool>, std::size_t> indices_;
  std::vector<std::string> reserved_;
  std::map<std::string, Address, std::less<>> reservedAddresses_;
  std::vector<std::string> used_;
  /// The keys of `RunOptions::standIns` that have had an effect.
  std::set<std::string_view> applied_;
  /// The calls at which stand-ins have made objects.
  std::unordered_set<CodeAddress> birthSites_;
  /// By return site, what `loopsUntilNil` has said.
  std::unordered_map<CodeAddress, bool> nilLoops_;
  std::unordered_set<ObjectId> held_;
  std::unordered_set<ObjectId> loose_;
  /// So many of the first objects are loose as well.
  std::uint64_t looseUpTo_ = 0;
  std::vector<std::string> classes_;
  /// A paste may leave out the lines that count an object.
  bool hasListing_;
  bool hasGuessed_ = false;
};

} // namespace elision
