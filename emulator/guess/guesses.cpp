#include "elision/emulator/guess/guesses.h"

#include "elision/emulator/guess/known_names.h"
#include "elision/emulator/library/objc/classes.h"

#include <llvm/ADT/StringRef.h>

#include <utility>

namespace elision {

bool hasListing(const Program& program) {
  return std::ranges::count(program.units(), Origin::Listing, &Unit::origin) > 0;
}

bool mayBeSwift(const Program& program, CodeAddress code) {
  const std::string_view name = program.nameAt(program.startOf(code));
  return isSwift(name) ||
         (name.starts_with("sub_") &&
          std::ranges::any_of(program.imageAt(code).sections, [](const LoadedSection& section) {
            return section.name.starts_with("__swift");
          }));
}

Guesses::Guesses(const Machine& machine, const RunOptions& options)
    : machine_(machine), doubts_(machine), standIns_(machine, options, policy_, steering_, doubts_),
      memory_(machine, policy_, steering_) {}

void Guesses::assumeHandshake(CodeAddress call, CodeAddress acceptSite, Address accept) {
  standIns_.expectAcceptAfter(call);
  acceptSite_ = acceptSite;
  accept_ = accept;
}

void Guesses::prepare(const GuessPolicy& policy, const Route& route) {
  policy_ = policy;
  if (isInventing())
    machine_.call.memory().onMissing = [this](Address byte) { return memory_.supply({byte, 1}); };
  if (policy.steers)
    steering_.emplace(machine_, policy_, route);
}

void Guesses::beginInitialiser(CodeAddress function) {
  standIns_.takeGuess();
  if (steering_)
    steering_->restart(function);
}

void Guesses::inventObject(ObjectRef object, AddressRange fields, bool areConstructed) {
  Object& invented = *machine_.call.runtime().objects().find(object);
  invented.traits.invented = true;
  // It outlives the thread, and so does whatever the program puts into its fields.
  ++invented.retainCount;
  steering_->taint().mark(object);
  if (!areConstructed)
    memory_.fill(fields);
  steering_->taint().mark(fields);
}

void Guesses::beginEntry(CodeAddress entry) {
  if (isInventing())
    memory_.fillFrame();
  if (!steering_)
    return;
  steering_->restart(entry);
  steering_->aim();
}

bool Guesses::mayHaveMisled() const {
  return steering_ ? steering_->followsFromGuess() : isInventing() && !standIns_.used().empty();
}

bool Guesses::isInvented(std::uint64_t value) const {
  return isInventing() && layout::invented.contains(Address{value});
}

bool Guesses::adopt(ObjectRef value) {
  if (!memory_.covers(addressOf(value)))
    return false;
  Call& call = machine_.call;
  call.runtime().adopt(value, call.classes().root().address, {.invented = true});
  return true;
}

std::optional<Address> Guesses::redirect(Address destination) {
  Executor& executor = machine_.executor;
  if (acceptSite_ != CodeAddress::Null && executor.site() == acceptSite_)
    return accept_;
  const Flow flow = executor.flowAt(executor.site());
  const bool isCall = flow == Flow::Call;
  const bool isGuess = memory_.covers(destination);
  if (policy_.endsAtUnknownReturn && isGuess &&
      (flow == Flow::Return || (!isCall && destination == machine_.call.returnAddress()))) {
    executor.finish(true);
    return std::nullopt;
  }

  std::optional<Address> standIn;
  if (const std::string_view name = standIns_.reservedAt(destination); !name.empty())
    standIn = function(name);
  else if (isGuess && (isCall || !policy_.endsAtUnknownJump))
    standIn = function(unknownFunction);

  const bool leavesFragment = !isCall && fragment_ && fragment_->isRunning();
  if (standIn && leavesFragment)
    fragment_->follow(*standIn);
  else if (!standIn && !isCall && policy_.endsAtUnknownJump)
    executor.finish(true);
  return standIn;
}

void Guesses::serve(Address function, const Handler& handler) {
  if (steering_)
    return serveWithTaint(function, handler);
  try {
    handler(machine_.call);
  } catch (const Stop& stop) {
    // A program that is ready for what Foundation raises gets it.
    if (!stop.badArgument || !(isInventing() || standIns_.isHandedStandInObject(function)) ||
        (stop.isRaised && machine_.call.unwinder().innermostTry()))
      throw;
    standIns_.actFor(function);
  }
}

bool Guesses::isHandedGuess(std::string_view function) {
  const Taint& taint = steering_->taint();
  const Isa& isa = isaOf(machine_.program.target());
  llvm::StringRef name = function;
  if (std::size_t number = 0;
      (name.consume_front("objc_retain_x") || name.consume_front("objc_release_x")) &&
      !name.getAsInteger(10, number) && number < isa.general.size())
    return taint.isIn(Operand::inRegister(isa.general[number], isa.convention.registerSize));
  if (name.starts_with("objc_loadWeak") &&
      taint.isIn(Operand::inMemory(Register::None, machine_.call.integer(0),
                                   machine_.call.memory().pointerSize())))
    return true;
  if (name.starts_with("objc_"))
    return taint.isInFirstArgument();
  return taint.isInArguments(name.ends_with("]") ? 2 + name.count(':') : 1);
}

void Guesses::serveWithTaint(Address function, const Handler& handler) {
  Call& call = machine_.call;
  Steering& steering = *steering_;
  const std::string_view name = machine_.program.nameAt(CodeAddress(function));
  const bool isHanded = isHandedGuess(name);
  const Address stack = call.stackPointer();
  const Counters before = call.runtime().ledger().record().counters;
  steering.enterHost(isHanded);
  if (isHanded && name.starts_with("objc_msgSend"))
    steering.noteGuessedCallee();
  handedGuess_ = isHanded ? function : Address::Null;
  standIns_.takeGuess();
  // Compiled code goes on to use what it has claimed this way, for it knows who else holds that.
  if (name == elision::name(Accept::UnsafeClaim) && hasListing(machine_.program))
    if (Object* object = call.runtime().objects().find(call.object(0));
        object != nullptr && standIns_.mayHold(object->id))
      object->traits.invented = true;
  try {
    handler(call);
  } catch (const Landing& landing) {
    steering.followLanding(landing);
    throw;
  } catch (const Stop& stop) {
    // Where the stack has moved, it was a function that this one called that stopped.
    const bool isGuessed = isHanded && !call.runtime().halt() && !neverReturns(name);
    if (call.stackPointer() != stack || !(stop.badArgument || isGuessed))
      throw;
    // What it had made by then is nobody's to release.
    for (Object& object : call.runtime().objects().all())
      object.traits.mayOutlive = object.traits.mayOutlive || number(object.id) > before.objects;
    standIns_.actFor(function);
  }
  // After a tail call, the result is another function's to give.
  if (call.stackPointer() < stack || call.runtime().halt())
    return;
  const bool hasOffered = call.runtime().ledger().record().counters.handshakes > before.handshakes;
  if (isHanded && !hasOffered && call.currentResult() == 0 && standIns_.owesObject(function))
    standIns_.actFor(function);
  const Object* result = call.runtime().objects().find(ObjectRef{call.currentResult()});
  const bool isNew = result != nullptr && number(result->id) > before.objects;
  steering.taint().returnFromHost(standIns_.takeGuess() || (isHanded && !isNew));
}

ObjectRef Guesses::offerFor(ObjectRef result) {
  if (!steering_)
    return result;
  const bool isTaggedInPaste =
      machine_.call.platform().isNilOrTagged(result) && (fragment_ || hasListing(machine_.program));
  if (result != ObjectRef::Nil && !isTaggedInPaste)
    return result;
  const Address function = std::exchange(handedGuess_, Address::Null);
  return function != Address::Null && standIns_.owesObject(function)
             ? standIns_.makeResultFor(function)
             : result;
}

Findings Guesses::findings(const Ending& ending) {
  Findings findings =
      steering_ ? steering_->findings() : Findings{.endIsGuessed = standIns_.hasGuessed()};
  findings.neverReturns = (ending.status == Status::Fault || ending.status == Status::Limit) &&
                          steering_ && !steering_->entryCanReturn();
  if (ending.status == Status::Aborted)
    findings.endIsGuessed = isGuessed(machine_.call.runtime().ledger().record().problems.back());
  return findings;
}

bool Guesses::isGuessed(const Problem& problem) const {
  // The accept has taken another object than was offered, whoever else holds the two.
  if (problem.kind == ProblemKind::FalseHandshake)
    return wasForced();
  // Swift's compiler balances every reference, by the cases of enums and the counts of arrays.
  // Those may be invented, so only a cycle is sure to be a leak.
  if (problem.kind == ProblemKind::Leak && problem.cycle.empty() && isInventing() &&
      mayBeSwift(machine_.program, problem.site))
    return true;
  // A callee that keeps an object also lets go of it, so the caller's own count must be right.
  if (problem.kind == ProblemKind::Leak || problem.kind == ProblemKind::OverRelease)
    return wasForced() || standIns_.mayCount(problem.object);
  return wasForced() || standIns_.mayHold(problem.object) || standIns_.mayHold(problem.other);
}

std::optional<bool> Guesses::isStatedToPool(std::string_view function) {
  const std::optional<StandInKind> stated =
      standIns_.statementOn(Callee(std::string(function), false));
  if (stated != StandInKind::Pooled && stated != StandInKind::Autoreleased)
    return std::nullopt;
  return stated == StandInKind::Pooled;
}

GuessAccount Guesses::account() const {
  GuessAccount account{standIns_.used(), standIns_.guesses(), {}, {}};
  for (const Guess& guess : account.guesses)
    if (guess.kind == Guess::Kind::Result && isSystemFunctionWithResult(guess.name))
      account.restsOn.push_back(guess.name);
  if (isInventing())
    account.notes.push_back(memory_.note());
  if (steering_)
    std::ranges::move(steering_->notes(), std::back_inserter(account.notes));
  std::ranges::move(standIns_.notes(), std::back_inserter(account.notes));
  return account;
}

} // namespace elision
