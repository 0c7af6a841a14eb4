// Runs a Process, and answers what the processor, the model and the library ask of it meanwhile.
#include "elision/emulator/process/process.h"

#include "elision/emulator/library/exceptions/exception_class.h"
#include "elision/emulator/library/libc/system.h"
#include "elision/emulator/library/objc/messaging.h"
#include "elision/emulator/library/thread_locals.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>

namespace elision {

Ending Process::run(Handler start, std::optional<AddressRange> watched) {
  if (mayCallBack())
    executor_.allowCallbacks();
  if (watched || tracer_)
    executor_.watchForFaults(watched.value_or(Cpu::everywhere));
  if (tracer_)
    executor_.watch(Cpu::everywhere, [this](CodeAddress instruction) {
      if (!layout::hostFunctions.contains(instruction))
        tracer_->instruction(instruction);
    });
  Ending ending = runHostFunction("launch", std::move(start));
  if (!scheduler_.onMainThread() && !ending.cause.empty() && !ending.isDeadlock)
    ending.cause += fmt::format(", on thread {}", number(scheduler_.current()));
  return ending;
}

Ending Process::exitThread(bool runsExitHandlers) {
  return runHostFunction("thread exit", [this, runsExitHandlers](Call& call) {
    executor_.forgetSite();
    destroyThreadLocals(call);
    if (runsExitHandlers)
      runExitHandlers(call);
    runtime_.exitThread();
    call.checkHalt();
    executor_.finish(false);
  });
}

bool Process::mayCallBack() {
  return imports_.mayCallBack() || classes_.hasProgramCode() || guesses_.steering() != nullptr ||
         std::ranges::any_of(program_->images(), [](const Image& image) {
           return !image.initialisers.empty() || !image.replacements.empty();
         });
}

Ending Process::runHostFunction(std::string name, Handler handler) {
  // The frames of callers that are not there lie above.
  constexpr std::uint64_t headroom = 16384;
  cpu_.set(isaOf(program_->target()).convention.stackPointer, bits(layout::stack.end() - headroom));
  // What reads the memory after the run is not the program.
  memory_.onMallocAccess = [this](Address address) { checkMallocAccess(address, false); };
  const auto unwatch = llvm::make_scope_exit([this] { memory_.onMallocAccess = nullptr; });
  return executor_.run(CodeAddress(addFunction(std::move(name), std::move(handler))));
}

void Process::runInitialisers(const std::set<CodeAddress>& skipped) {
  startUp_->runInitialisers(skipped, [this](CodeAddress each) { guesses_.beginInitialiser(each); });
}

void Process::forgetHandshakes() {
  const Record& record = runtime_.ledger().record();
  const std::uint64_t handshakes = record.counters.handshakes;
  if (handshakes == 0 || !record.problems.empty())
    return;
  // An initialiser may have left an offer waiting. The app's first pool would end that.
  if (runtime_.slot().isFull())
    runtime_.popPool(runtime_.pushPool());
  if (!runtime_.forgetHandshakes())
    return;
  if (tracer_)
    tracer_->restart();
  call_.note(fmt::format("The initialisers ran first. Their handshakes, {} in all, are left out.",
                         handshakes));
}

Address Process::addFunction(std::string name, Handler handler) {
  const Address function = functions_.add(std::move(name));
  handlers_.push_back(std::move(handler));
  return function;
}

void Process::serve(std::size_t index, Address function) {
  runtime_.enter(executor_.site(), CodeAddress(function));
  if (tracer_)
    tracer_->call(CodeAddress(function));
  // Throwing may run guest code, and so switch stacks, which a handler of ours must not do.
  std::optional<Raised> raised;
  try {
    guesses_.serve(function, handlers_[index]);
  } catch (const Raised& each) {
    raised = each;
  }
  if (raised)
    throwRaised(call_, *raised);
  if (function == lastFunction_)
    executor_.finish(true);
  call_.checkHalt();
}

/// A plain load or store into a freed object is a use of it. But code that was handed an object of
/// the wrong class, by a guess, reads past its end into whatever lies there.
void Process::checkHeapAccess(Address address) {
  const Object* object = runtime_.objects().containing(address);
  if (object == nullptr || object->life != Life::Freed || guesses_.mayHaveMisled())
    return;
  runtime_.enter(executor_.pinSite(), CodeAddress::Null);
  runtime_.use(objectAt(object->address));
  call_.checkHalt();
}

void Process::checkMallocAccess(Address address, bool isByInstruction) {
  if (!allocator_.isFreed(address) || guesses_.mayHaveMisled())
    return;
  if (isByInstruction)
    runtime_.enter(executor_.pinSite(), CodeAddress::Null);
  runtime_.useFreed(allocator_.freedAt(address));
  call_.checkHalt();
}

std::string Process::describeBadAddress(Address address) const {
  if (const std::string_view symbol = guesses_.standIns().reservedAt(address); !symbol.empty())
    return fmt::format("the variable {}, which nothing defines", symbol);
  const AddressRange belowStack{layout::stack.begin - layout::mebibyte, layout::mebibyte};
  const char* const what = belowStack.contains(address) ? "past the end of the 8 MiB stack"
                           : layout::threadStacks.contains(address)
                               ? "past the end of the 512 KiB stack"
                           : memory_.isCode(address) ? "code"
                                                     : "not mapped";
  return fmt::format("{:#x}, which is {}", bits(address), what);
}

void Process::poll() {
  const Progress progress{executor_.instructions(), runtime_.ledger().record().counters.handshakes};
  if (options_.poll && !options_.poll(progress))
    reachLimit("interrupted");
}

void Process::log(std::string text) {
  log_.push_back(std::move(text));
  if (tracer_)
    tracer_->log(log_.size() - 1);
}

PointerKind Process::identify(ObjectRef value) {
  const PointerKind kind = classes_.identify(value);
  return kind == PointerKind::Invalid && guesses_.adopt(value) ? PointerKind::Adopted : kind;
}

ObjectRef Process::send(Message message, ObjectRef receiver) {
  return sendForRuntime(call_, message, receiver);
}

void Process::initialiseIfClass(ObjectRef value) {
  if (Class* cls = classes_.at(addressOf(value)); cls != nullptr && !cls->isMeta)
    initialise(call_, *cls);
}

std::string Process::className(Address cls) {
  const Class* found = classes_.at(cls);
  return found != nullptr ? found->name : "?";
}

} // namespace elision
