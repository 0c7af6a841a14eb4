#include "elision/emulator/verify/harness.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/base/prose.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/process/own_runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace elision::verify {
namespace {

constexpr std::uint64_t stepsOfStart = 100'000'000;

/// After these, the process may hold a flag or a reference that is not the next case's doing.
bool spoilsProcess(const Disagreement& found) {
  return found.actual != Answer::Yes && found.severity() != Severity::Missed;
}

} // namespace

Harness::Harness(std::vector<Unit> units, const Platform& platform) : platform_(platform) {
  // The process has the newest release, which refuses no import. Only the corpus follows
  // `platform`.
  options_.runtime.os = platform.runtime().os;
  options_.keep = 0;
  options_.poll = [this](const Progress& progress) {
    isOverdue_ = progress.instructions > deadline_;
    return !isOverdue_;
  };
  process_ = std::make_unique<Process>(std::move(units), options_);
  setUpProcess();
  corpus_ = makeCorpus(platform, symbols_);
}

/// Every process of one program gets the same addresses from this.
void Harness::setUpProcess() {
  symbols_ = findSymbols([this](std::string_view name) { return function(name); });
  caller_ = call().addFunction("the caller", [this](Call& entered) {
    OpenCall& open = calls_.back();
    entered.setReturnAddress(open.returnAddress.pointer());
    open.registers.emplace(platform_.target(), process_->cpu());
    entered.tailCall(open.function);
  });
  calls_.clear();
  process_->divertJumps([this](Address destination) -> std::optional<Address> {
    if (calls_.empty() || destination != calls_.back().returnAddress.address())
      return std::nullopt;
    calls_.back().registers->check();
    return HostFunctions::returned;
  });
  process_->executor().allowCallbacks();
  call().runtime().stopEliding();
}

/// As data, so that the processor stops where a function returns into it.
void Harness::mapCorpus() {
  std::set<std::uint64_t> pages;
  for (const Vector& vector : corpus_)
    for (const Stretch& stretch : vector.memory)
      if (stretch.kind != Stretch::Kind::Function)
        pages.insert({bits(stretch.address) / Memory::pageSize,
                      bits(stretch.address + (stretch.bytes.size() - 1)) / Memory::pageSize});
  // Each mapping costs the engine dearly, so pages that are at most one apart share one.
  for (auto page = pages.begin(); page != pages.end();) {
    const std::uint64_t first = *page;
    std::uint64_t last = first;
    for (; page != pages.end() && *page <= last + 2; ++page)
      last = *page;
    if (!process_->cpu().map(call().memory().map(AddressRange{
            Address{first * Memory::pageSize}, (last + 1 - first) * Memory::pageSize})))
      throw std::bad_alloc();
  }
}

bool Harness::defines(std::string_view function) const {
  return ownDefinition(program(), function) != Address::Null;
}

Address Harness::function(std::string_view name) {
  const Address own = ownDefinition(program(), name);
  return own != Address::Null ? own : process_->importedFunction(name);
}

void Harness::refuse(const std::string& cause) const {
  throw InputError(program().units().front().path, cause);
}

void Harness::show(const Vector& vector) {
  for (const Stretch& stretch : vector.memory)
    if (stretch.kind != Stretch::Kind::Function)
      std::ranges::copy(stretch.bytes,
                        call().memory().bytes(stretch.address, stretch.bytes.size()));
  shown_.push_back(&vector);
}

std::uint64_t Harness::invoke(Address function, std::uint64_t argument) {
  // Nothing is mapped there.
  return invokeFrom(CodeAddress(layout::poolPages.end() - 16), function, argument);
}

std::uint64_t Harness::invokeFrom(CodeAddress returnAddress, Address function,
                                  std::uint64_t argument) {
  // A variable that was never set must not be zero by luck.
  constexpr std::uint64_t dirtyStack = 1024;
  std::memset(call().memory().writable(call().stackPointer() - dirtyStack, dirtyStack), 0xa5,
              dirtyStack);
  calls_.push_back({function, returnAddress});
  const std::uint64_t result = call().invoke(caller_, {argument});
  call().checkHalt();
  calls_.pop_back();
  return result;
}

void Harness::begin(Cases& cases, TargetReport& report) {
  deadline_ = stepsOfStart;
  process_->runInitialisers({});
  StandIns& standIns = process_->guesses().standIns();
  if (next_ == 0 && !standIns.used().empty())
    report.notes = {fmt::format("The initialisers called {}, which nothing defines.",
                                abridgedList(standIns.used(), 5))};
  standIns.forgetUses();
  cases.prepare();
}

void Harness::refuseStandIns() {
  if (const auto& used = process_->guesses().standIns().used(); !used.empty())
    refuse(fmt::format("it calls {}, which nothing defines, so its answers would be guesses; add "
                       "the file that defines it",
                       displayName(used.front())));
}

std::optional<Disagreement> Harness::playInProcess(Cases& cases, TargetReport& report) {
  mapCorpus();
  bool hasBegun = false;
  std::optional<Disagreement> spoiler;
  const auto playAll = [&](Call&) {
    begin(cases, report);
    for (hasBegun = true; next_ < cases.size(); ++next_) {
      deadline_ = process_->executor().instructions() + stepsOfCase;
      shown_.clear();
      std::optional<Disagreement> found = cases.play(next_);
      refuseStandIns();
      for (const Vector* vector : shown_)
        if (const Stretch& code = vector->memory.front(); !std::ranges::equal(
                code.bytes, std::span(call().memory().bytes(code.address, 1), code.bytes.size())))
          fault("it wrote to its caller's code, which cannot be written");
      if (found && spoilsProcess(*found)) {
        spoiler = std::move(found);
        break;
      }
      if (found)
        report.disagreements.push_back(std::move(*found));
    }
    process_->executor().finish(false);
  };
  const Ending ending = process_->run(playAll, Cpu::everywhere);
  refuseStandIns();
  if (!hasBegun)
    refuse("before the first case, it " +
           (isOverdue_ ? fmt::format("took more than {} instructions", grouped(stepsOfStart))
                       : describe(ending)));
  if (spoiler || next_ == cases.size())
    return spoiler;
  return explainEnd(cases, ending);
}

/// A clause whose subject is the user's code.
std::string Harness::describe(const Ending& ending) const {
  if (isOverdue_)
    return fmt::format("did not return within {} instructions", grouped(stepsOfCase));
  std::string place;
  if (const Location at = program().locate(ending.site); at.inProgram)
    place = at.line > 0 ? fmt::format(" at {}:{}", at.file, at.line)
                        : fmt::format(" at {}+{}", displayName(at.function), at.offset);
  if (ending.status == Status::Aborted)
    return "used an object that had been freed, or popped no pool" + place;
  if (ending.status == Status::Returned)
    return "ended the process" + place;
  return fmt::format("stopped{}: {}", place, ending.cause);
}

Disagreement Harness::explainEnd(Cases& cases, const Ending& ending) {
  if (ending.isUnsupported)
    refuse(ending.cause);
  if (!process_->guesses().standIns().reservedAt(ending.badAddress).empty())
    refuse("it " + ending.cause + "; add the file that defines it");
  endlessCases_ += isOverdue_ ? 1 : 0;
  const bool isFreed =
      ending.status == Status::Aborted &&
      call().runtime().ledger().record().problems.back().kind != ProblemKind::BadPop;
  if (isFreed)
    return cases.stopped(next_, Answer::FreedEarly,
                         "An object was freed, and then retained, released or autoreleased again.");
  return cases.stopped(next_, Answer::Fault, fmt::format("Your code {}.", describe(ending)));
}

// A case that spoils the process is played again in a fresh one, to see whether it fails by itself.
TargetReport Harness::run(Cases& cases) {
  TargetReport report{platform_.target()};
  std::vector<Disagreement> onlyLater;
  std::optional<Disagreement> unconfirmed;
  bool failsAlone = false;
  while (next_ < cases.size() && endlessCases_ < mostEndlessCases) {
    const std::size_t first = next_;
    std::optional<Disagreement> spoiler = playInProcess(cases, report);
    const bool wasAlone = spoiler && (next_ == first || isOverdue_);
    if (unconfirmed && next_ != first)
      onlyLater.push_back(std::move(*unconfirmed));
    unconfirmed.reset();
    if (!spoiler)
      break;
    if (wasAlone) {
      report.disagreements.push_back(std::move(*spoiler));
      failsAlone = true;
      ++next_;
    } else {
      unconfirmed = std::move(spoiler);
    }
    const std::shared_ptr<const Program> loaded = process_->sharedProgram();
    process_.reset();
    process_ = std::make_unique<Process>(*loaded, options_);
    isOverdue_ = false;
    setUpProcess();
  }
  // Where some case fails by itself, that case is the better account of the same mistake.
  for (Disagreement& found : onlyLater)
    if (!failsAlone) {
      found.cause = "a case that fails only after the cases before it";
      found.explanation += " In a fresh process the case agrees, so an earlier case left something "
                           "behind.";
      report.disagreements.push_back(std::move(found));
    }
  for (std::size_t index = 0; index < next_; ++index)
    report.cases.push_back(cases.nameOf(index));
  if (next_ < cases.size())
    report.notes.push_back(
        fmt::format("After {} cases that did not end, the rest were not run.", mostEndlessCases));
  return report;
}

} // namespace elision::verify
