#include "elision/emulator/process/launch.h"

#include "elision/emulator/guess/known_names.h"
#include "elision/emulator/isa/idioms.h"
#include "elision/emulator/library/typed_values.h"
#include "elision/emulator/process/caller.h"
#include "elision/emulator/process/leaks.h"

namespace elision {
namespace {

/// The address for a large struct comes before the receiver.
std::size_t receiverIndexOf(Call& call, const MethodOwner& owner) {
  const Method* method = call.classes().findMethod(*owner.cls, owner.selector);
  if (method == nullptr || method->types == Address::Null)
    return 0;
  try {
    const std::string_view text = call.memory().string(method->types);
    return text.find_first_of("{(") == 0 && shiftsArguments(call, readTypes(call, text).front());
  } catch (const Stop&) {
    // Of structs, only those of C++ and those with vectors cannot be read, and few are small.
    return shiftsArguments(call, {.code = '{', .size = 32});
  }
}

/// True if its types are not known.
bool mayReturnObject(Call& call, const MethodOwner& owner) {
  const Method* method = call.classes().findMethod(*owner.cls, owner.selector);
  if (method == nullptr || call.memory().find(method->types, 1) == nullptr)
    return true;
  const std::string_view types = call.memory().string(method->types);
  const std::size_t first = types.find_first_not_of("rnNoORV");
  return first == std::string_view::npos || types[first] == '@' || types[first] == '#';
}

} // namespace

Launch::Launch(Process& process, Plan& plan, Entry entry, const GuessPolicy& policy)
    : process_(process), call_(process.call()), guesses_(process.guesses()),
      program_(process.program()), plan_(plan), entry_(std::move(entry)), policy_(policy) {
  watchCaller();
}

Ending Launch::execute(std::optional<AddressRange> watched) {
  watchEnds();
  guesses_.prepare(policy_, plan_.route);
  guesses_.standIns().lookAhead().endAt(returnAddress());
  Ending ending = process_.run([this](Call&) { start(); }, watched);
  if (ending.status != Status::Returned)
    return ending;

  hasReturned_ = !ending.left;
  const ObjectRef result = handOverResult();
  const bool threadsHaveFinished = call_.scheduler().endOtherThreads();
  const Ending last = exitThread(ending, result);
  // Code that was left midway still owns whatever it owned, and on a forced way it may never let
  // go.
  if (last.status == Status::Returned && !ending.left && !last.left && threadsHaveFinished &&
      runsWholeFunction() && !guesses_.wasForced())
    reportLeaks(call_, program_, excusesResult() ? result : ObjectRef::Nil);
  return last;
}

Ending Launch::exitThread(const Ending& ending, ObjectRef) {
  return process_.exitThread(entry_.isMain() && !ending.left);
}

/// A program is taken as it is. But a linked file's initialisers ask much of the system.
bool Launch::amendPlan(const Ending& ending) {
  const CodeAddress initialiser = process_.startUp().openInitialiser();
  return ending.status == Status::Fault && initialiser != CodeAddress::Null &&
         program_.imageAt(initialiser).file != nullptr && guesses_.findings(ending).endIsGuessed &&
         plan_.skippedInitialisers.insert(initialiser).second;
}

Run Launch::result(const Ending& ending) {
  Run run = process_.result(ending, guesses_.account());
  run.isWholeProgram = runsWholeProgram();
  // Whoever calls anything less than a program may have a pool in place.
  run.beginsWithoutPool =
      run.isWholeProgram && std::ranges::none_of(program_.units(), &Unit::hasAddedMain);
  if (!run.beginsWithoutPool)
    std::erase_if(run.record.missingPools,
                  [](const MissingPool& each) { return each.thread == ThreadId::Main; });
  // A function that has returned would have popped a pool that lay around its handler.
  for (SkippedPool& pool : run.record.skippedPools)
    pool.isCertain = pool.isCertain || (pool.end == SkippedPool::End::ThreadExit &&
                                        (pool.thread != ThreadId::Main || hasReturned_));
  return run;
}

void Launch::watchEndsOfSections(Address exception) {
  Executor& executor = process_.executor();
  for (const Image& image : program_.images())
    for (const LoadedSection& section : image.sections) {
      const Unit& unit = program_.units()[section.unit];
      if (!section.isCode || section.range.size == 0 || section.range.end() == exception ||
          isShipped(unit))
        continue;
      const bool isOpen = unit.origin == Origin::Listing;
      const bool isCaller = unit.path == callerPath;
      executor.watchBoundary(section.range.end(), [&executor, isOpen, isCaller](Address) {
        if (!isOpen && !isCaller)
          fault("ran off the end of its code");
        executor.finish(isOpen);
      });
    }
}

void Launch::start() {
  process_.runInitialisers(plan_.skippedInitialisers);
  enter();
}

void Launch::enter() {
  const MethodOwner method = owner();
  ObjectRef receiver = ObjectRef::Nil;
  if (method.cls != nullptr)
    receiver = method.cls->isMeta ? objectAt(method.cls->partner->address) : makeReceiver(method);
  makeFrame();
  guesses_.beginEntry(entry_.address);
  if (Steering* steering = guesses_.steering())
    aim(*steering);
  if (entry_.isMain()) {
    Memory& memory = call_.memory();
    const Address vector = call_.classes().reserve(2 * memory.pointerSize());
    memory.setWord(vector, bits(call_.classes().selector("elision")));
    call_.setArgument(0, 1);
    call_.setArgument(1, bits(vector));
    // The environment, which is empty.
    call_.setArgument(2, bits(memory.field(vector, 1)));
  } else if (method.cls != nullptr) {
    const std::size_t first = receiverIndexOf(call_, method);
    call_.setArgument(first, bits(receiver));
    call_.setArgument(first + 1, bits(method.selector));
    mayReturnObject_ = mayReturnObject(call_, method);
    prepareMethod(method, first);
  }
  if (callerCall_ == CodeAddress::Null || !runsWholeFunction())
    return call_.tailCall(entry_.address);
  // The caller's own instruction will push the return address.
  const Convention& convention = isaOf(program_.target()).convention;
  if (convention.link == Register::None)
    process_.cpu().set(convention.stackPointer,
                       bits(call_.stackPointer() + convention.registerSize));
  process_.cpu().set(idiomsOf(program_.target()).callee, bits(entry_.address.pointer()));
  call_.tailCall(callerCall_);
}

ObjectRef Launch::makeReceiver(const MethodOwner& method) {
  guesses_.beginInitialiser(entry_.address);
  const ObjectRef receiver = call_.classes().instantiate(*method.cls);
  call_.runtime().objects().find(receiver)->traits.mayOutlive = true;
  return receiver;
}

void Launch::makeFrame() {
  call_.prepareCall({}, returnAddress());
}

void Launch::makeInnerFrame() {
  call_.prepareCall({}, returnAddress());
  process_.cpu().set(isaOf(program_.target()).convention.stackPointer,
                     bits(call_.stackPointer()) / 16 * 16);
  call_.setReturnAddress(returnAddress());
  inventFramePointer();
}

void Launch::inventFramePointer() {
  constexpr std::uint64_t frameSize = 1024;
  process_.cpu().set(isaOf(program_.target()).convention.framePointer,
                     bits(call_.stackPointer()) / 16 * 16 + frameSize);
}

CodeAddress Launch::returnAddress() const {
  return callerReturn_ != CodeAddress::Null ? callerReturn_ : CodeAddress(process_.exit());
}

void Launch::watchCaller() {
  if (program_.units().back().path != callerPath)
    return;
  callerCall_ =
      program_.codeAt(program_.images().back().addresses.at("_" + std::string(callerSymbol)));
  callerReturn_ = program_.decode(callerCall_)->next();
  process_.executor().watch({callerReturn_, 1}, [this](CodeAddress) {
    result_ = takeResult();
    if (!hasObjectForCaller())
      process_.executor().finish(false);
  });
}

/// A result may have several parts, which are all the caller's. Swift's takes up to four registers,
/// and an error one more, and their spare bits may hold flags.
ObjectRef Launch::takeResult() {
  const bool isSwiftCode = mayBeSwift(program_, entry_.address);
  const std::uint64_t pointerBits = isSwiftCode ? 0x00ff'ffff'ffff'fff8 : ~std::uint64_t{0};
  for (const Register reg : isSwiftCode ? isaOf(program_.target()).general : furtherResults())
    if (Object* part =
            call_.runtime().objects().find(ObjectRef{process_.cpu().get(reg) & pointerBits}))
      part->traits.mayOutlive = true;
  return ObjectRef{call_.currentResult()};
}

/// Whether an offer is open that a marker of the entry's own has invited. Our accept would take it,
/// and so cover for the accept that the program lacks.
bool Launch::hasLostOffer() {
  Runtime& runtime = call_.runtime();
  const Slot& slot = runtime.slot();
  if (slot.isFull())
    return slot.returnAddress != callerReturn_ &&
           (call_.platform().design() != Design::ReturnAddress ||
            checkCaller(call_.platform(), call_.memory(), slot.returnAddress.pointer(), {})
                .passed());
  // The flag design stores nothing for an offer at +0.
  const std::vector<Handshake>& handshakes = runtime.ledger().record().handshakes;
  return !handshakes.empty() && handshakes.back().outcome == Outcome::Unclaimed &&
         handshakes.back().offerReturn != callerReturn_;
}

/// A real caller knows the entry's type. Ours must not take a number, or what a function without a
/// result has left in the register, for an object.
bool Launch::hasObjectForCaller() {
  Runtime& runtime = call_.runtime();
  const Object* object = runtime.objects().find(*result_);
  const std::vector<Handshake>& handshakes = runtime.ledger().record().handshakes;
  if (!mayReturnObject_ || hasLostOffer())
    return false;
  if (runtime.slot().isFull() && runtime.slot().value == *result_)
    return true;
  if (!handshakes.empty() && handshakes.back().offerReturn == callerReturn_)
    return true;
  return object != nullptr && object->life == Life::Live;
}

/// Once the entry has returned, its result is its caller's, and so no leak.
ObjectRef Launch::handOverResult() {
  const ObjectRef result = result_ ? *result_ : takeResult();
  if (entry_.isMain() || result == ObjectRef::Nil)
    return ObjectRef::Nil;
  if (Object* object = call_.runtime().objects().find(result); object != nullptr && excusesResult())
    object->traits.mayOutlive = true;
  const std::vector<Handshake>& handshakes = call_.runtime().ledger().record().handshakes;
  if (callerCall_ == CodeAddress::Null && runsWholeFunction() && !handshakes.empty() &&
      handshakes.back().value == result && !handshakes.back().accept)
    call_.note("The entry ends in an offer, and has no caller to accept it. --caller arc calls it "
               "from an intact site, and so judges it alone.");
  return result;
}

} // namespace elision
