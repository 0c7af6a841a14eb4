#include "elision/emulator/machine/executor.h"

#include "elision/emulator/machine/perform.h"

#include <fmt/format.h>

#include <utility>

namespace elision {
namespace {

/// Thrown into the functions that still wait for guest code when a run ends.
struct Cancelled {};

std::vector<Address> boundariesOf(const Image& image, const ExecutionPlan& plan) {
  std::vector<Address> boundaries;
  for (const LoadedSection& section : image.sections)
    if (section.isCode && section.range.size > 0)
      boundaries.push_back(section.range.end());
  if (plan.fragment.size > 0 && image.sectionAt(plan.fragment.end()) != nullptr)
    boundaries.push_back(plan.fragment.end());
  std::ranges::sort(boundaries);
  return boundaries;
}

std::string noCodeAt(Address address) {
  return fmt::format("jumped to {:#x}, where there is no code", bits(address));
}

bool isFetch(uc_mem_type access) {
  return access == UC_MEM_FETCH_UNMAPPED || access == UC_MEM_FETCH_PROT;
}

} // namespace

Executor::Executor(Machine& machine, ExecutionPlan plan)
    : machine_(machine), plan_(std::move(plan)),
      blocks_(machine.isa, machine.cpu, machine.memory, machine.image(), machine.disassembler(),
              boundariesOf(machine.image(), plan_)),
      exit_(machine.entries.add("the program's caller",
                                [](Machine& m) { m.executor().finish(false); })),
      returned_(machine.entries.add("the runtime", [](Machine&) {
        fault("jumped to where a call from the runtime returns, with none under way");
      })) {
  if (plan_.callsBack)
    fiber_.emplace([this] {
      fiberIsBusy_ = true;
      guarded([&] { dispatch(pending_); });
      fiberIsBusy_ = false;
    });
  installHooks();
}

void Executor::installHooks() {
  Cpu& cpu = machine_.cpu;
  cpu.hook(UC_HOOK_BLOCK, plan_.fragment.size > 0 ? onFragmentBlock : onBlock, this,
           {Entries::first, 0 - bits(Entries::first)});
  for (const Address boundary : boundariesOf(machine_.image(), plan_))
    cpu.hook(UC_HOOK_CODE, onBoundary, this, {boundary, 1});
  if (plan_.watched)
    cpu.hook(UC_HOOK_CODE, onInstruction, this, *plan_.watched);
  hookBadAccesses();
  cpu.hook(UC_HOOK_INTR, onInterrupt, this);
  for (const int instruction : machine_.isa.systemCalls)
    cpu.hook(UC_HOOK_INSN, onSystemCall, this, Cpu::everywhere, instruction);
}

[[gnu::noinline]] void Executor::endByException() {
  try {
    throw;
  } catch (const Stop& stop) {
    const Ledger& ledger = machine_.runtime.ledger();
    end({stop.status, stop.cause, ledger.site(), ledger.function()});
  } catch (const Cancelled&) { // NOLINT(bugprone-empty-catch): the run has its ending already.
  } catch (...) {
    error_ = std::current_exception();
    end({Status::Fault});
  }
}

/// A store to any page that a memory hook covers takes Unicorn's slow path, so the hooks cover only
/// what lies between the areas of data.
void Executor::hookBadAccesses() {
  Address gap{};
  for (const Memory::Area& area : machine_.memory.areas()) {
    if (area.range.size == 0 || area.range.begin == layout::entries.begin)
      continue;
    if (const auto size = static_cast<std::uint64_t>(area.range.begin - gap); size > 0)
      machine_.cpu.hook(UC_HOOK_MEM_INVALID, onBadAccess, this, {gap, size});
    gap = area.range.end();
  }
  machine_.cpu.hook(UC_HOOK_MEM_INVALID, onBadAccess, this, {gap, 0 - bits(gap)});
}

/// The hot path. It leaves all that may throw to the functions that it jumps to.
void Executor::onBlock(uc_engine*, std::uint64_t start, std::uint32_t size, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  const Address address{start};
  const Block& block = self.blocks_.at(address);
  if (block.size == size) [[likely]] {
    if (block.last != 0)
      self.latest_ = &block;
    if ((self.budget_ -= block.instructions) < 0) [[unlikely]]
      self.renewBudget();
  } else if (Entries::hot.contains(address)) [[likely]] {
    self.directHandlers_[address - Entries::hot.begin](self, address);
  } else if (address < layout::code.begin) {
    enter(self, address);
  } else {
    self.beginBlock(address, size);
  }
}

void Executor::onFragmentBlock(uc_engine* engine, std::uint64_t start, std::uint32_t size,
                               void* context) {
  Executor& self = *static_cast<Executor*>(context);
  self.guarded([&] { self.followFragment(Address{start}); });
  if (self.ending_)
    return;
  onBlock(engine, start, size, context);
  self.justLeftBlock_ = self.blockRange().begin == Address{start};
}

[[gnu::noinline]] void Executor::beginBlock(Address address, std::uint32_t size) {
  guarded([&] {
    blocks_.study(address, size);
    const Block& block = blocks_.at(address);
    if (block.last != 0)
      latest_ = &block;
    if ((budget_ -= block.instructions) < 0)
      renewBudget();
  });
}

[[gnu::noinline]] void Executor::renewBudget() {
  guarded([&] {
    machine_.runtime.enter(site(), Address::Null);
    checkpoint();
  });
}

[[gnu::noinline]] void Executor::enter(Executor& self, Address address) {
  const Entry* entry = self.machine_.entries.at(address);
  if (entry == nullptr || self.budget_ <= 0 || !self.entersDirectly_) [[unlikely]] {
    self.enterWithCare(address);
    return;
  }
  ++self.hostSteps_;
  --self.budget_;
  self.datum_ = entry->datum;
  self.guarded([&] { self.perform(entry->run, address); });
}

void Executor::setEntersDirectly(bool directly) {
  entersDirectly_ = directly;
  directHandlers_.fill(enter);
  if (!directly)
    return;
  for (std::size_t offset = 0; offset < directHandlers_.size(); ++offset)
    if (const Entry* entry = machine_.entries.at(Entries::hot.begin + offset);
        entry != nullptr && entry->direct != nullptr)
      directHandlers_[offset] = entry->direct;
}

[[gnu::noinline]] void Executor::enterWithCare(Address address) {
  if (ending_)
    return;
  guarded([&] {
    ++hostSteps_;
    if (--budget_ < 0) {
      machine_.runtime.enter(site(), Address::Null);
      checkpoint();
    }
    if (!fiber_) {
      dispatch(address);
      return;
    }
    pending_ = address;
    fiber_->resume();
  });
}

void Executor::dispatch(Address address) {
  const Entry* entry = machine_.entries.at(address);
  if (entry == nullptr) {
    machine_.runtime.enter(site(), address);
    fault(noCodeAt(address));
  }
  if (machine_.tracer)
    machine_.tracer->call(address);
  datum_ = entry->datum;
  perform(entry->run, address);
}

std::uint64_t Executor::call(Address function, std::initializer_list<std::uint64_t> arguments) {
  machine_.checkHalt();
  if (!fiberIsBusy_)
    throw std::logic_error("a function that was not meant to call guest code has done so");
  if (fiber_->isNearlyFull())
    reachLimit("calls between the runtime and the program nest too deeply");
  Ledger& ledger = machine_.runtime.ledger();
  const auto caller = std::tuple(ledger.site(), ledger.function(), latest_, datum_);
  const CallFrame::Saved saved = machine_.frame.prepareCall(arguments, returned_);
  machine_.frame.tailCall(function);
  serve();
  machine_.frame.restore(saved);
  ledger.enter(std::get<0>(caller), std::get<1>(caller));
  latest_ = std::get<2>(caller);
  datum_ = std::get<3>(caller);
  return machine_.frame.currentResult();
}

/// Lets the guest run, and serves its calls, until it returns to the function that called it.
void Executor::serve() {
  for (;;) {
    fiber_->yield();
    if (cancelled_)
      throw Cancelled{};
    if (pending_ == returned_)
      return;
    dispatch(pending_);
  }
}

void Executor::charge(std::uint64_t steps) {
  hostSteps_ += steps;
  if ((budget_ -= static_cast<std::int64_t>(steps)) < 0)
    checkpoint();
}

void Executor::checkpoint() {
  constexpr std::uint64_t interval = 1 << 18;
  const RunOptions& options = machine_.options;
  const std::uint64_t taken = steps();
  if (taken > options.maxSteps)
    reachLimit(fmt::format("the program did not end within {} steps; --max-steps raises the limit",
                           fmt::group_digits(options.maxSteps)));
  const Progress progress{instructions(), machine_.runtime.ledger().record().traffic.handshakes};
  if (granted_ > 0 && options.poll && !options.poll(progress))
    reachLimit("interrupted");
  budget_ = static_cast<std::int64_t>(std::min(interval, options.maxSteps - taken));
  granted_ = taken + budget_;
}

Flow Executor::flowAt(Address instruction) const {
  const auto [known, isNew] = flows_.try_emplace(instruction, Flow::Next);
  if (isNew)
    if (const auto decoded = machine_.program->decode(instruction))
      known->second = decoded->flow;
  return known->second;
}

/// A fragment has no frame and no caller, so control that leaves it never comes back.
void Executor::followFragment(Address next) {
  const Flow flow = std::exchange(justLeftBlock_, false) ? flowAt(site()) : Flow::Next;
  enteredByBranch_ = flow == Flow::Call || flow == Flow::Jump;
  if (!plan_.fragment.contains(blockRange().begin) || next == blockRange().end())
    return;
  const bool staysInside = plan_.fragment.contains(next);
  if (flow == Flow::Call && staysInside) {
    ++fragmentDepth_;
  } else if (flow == Flow::Return || (flow == Flow::Jump && !staysInside)) {
    if (fragmentDepth_ > 0)
      --fragmentDepth_;
    else if (flow == Flow::Return)
      finish(true);
    else
      machine_.frame.setReturnAddress(exit_);
  }
}

void Executor::onBoundary(uc_engine*, std::uint64_t start, std::uint32_t, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  const Address address{start};
  const ExecutionPlan& plan = self.plan_;
  if (plan.fragment.size > 0 && address == plan.fragment.end()) {
    // The next function may begin here, and be called.
    const bool isCalled = self.blockRange().begin == address && self.enteredByBranch_;
    if (!isCalled)
      self.finish(true);
  } else if (std::ranges::find(plan.openEnds, address) != plan.openEnds.end()) {
    self.finish(true);
  } else {
    self.end({Status::Fault, "ran off the end of its code", self.site()});
  }
}

void Executor::onInstruction(uc_engine*, std::uint64_t start, std::uint32_t, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  if (self.ending_)
    return;
  Machine& machine = self.machine_;
  const Isa& isa = machine.isa;
  const bool thumb =
      isa.thumbState != Register::None && (machine.cpu.get(isa.thumbState) & isa.thumbMask) != 0;
  self.watchedInstruction_ = Address{start} + thumb;
  if (machine.tracer)
    self.guarded([&] { machine.tracer->instruction(self.watchedInstruction_); });
}

bool Executor::onBadAccess(uc_engine*, uc_mem_type access, std::uint64_t address, int size,
                           std::int64_t, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  bool mended = false;
  if (access == UC_MEM_READ_UNMAPPED || access == UC_MEM_WRITE_UNMAPPED)
    self.guarded([&] {
      mended = self.machine_.invention.supply({Address{address}, static_cast<std::uint64_t>(size)});
    });
  if (!mended && !self.badAccess_)
    self.badAccess_ = {access, Address{address}};
  return mended;
}

void Executor::onInterrupt(uc_engine*, std::uint32_t, void* context) {
  static_cast<Executor*>(context)->machine_.cpu.stop();
}

void Executor::onSystemCall(uc_engine*, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  self.guarded([&] { self.end(self.processorFault()); });
}

void Executor::finish(bool left) {
  end({.site = site(), .left = left});
}

void Executor::end(Ending ending) {
  if (!ending_)
    ending_ = std::move(ending);
  setEntersDirectly(false);
  machine_.cpu.stop();
}

/// Where a jump to something other than code really leads, if anywhere.
std::optional<Address> Executor::redirect(Address destination) {
  const bool isCall = flowAt(site()) == Flow::Call;
  const std::optional<Address> standIn = machine_.standIns.forPointer(destination, isCall);
  const bool leavesFragment = plan_.fragment.contains(blockRange().begin) && !isCall;
  if (standIn && leavesFragment)
    followFragment(*standIn);
  else if (!standIn && !isCall && (leavesFragment || machine_.invention.coversEverything()))
    finish(true);
  return standIn;
}

Ending Executor::run(Address start) {
  ending_.reset();
  setEntersDirectly(!fiber_ && !machine_.tracer);
  for (std::optional<Address> next = start; next && !ending_;) {
    badAccess_.reset();
    // No hook sees a jump into an area of data.
    if (machine_.cpu.start(*next) == UC_ERR_FETCH_PROT && !badAccess_)
      badAccess_ = {UC_MEM_FETCH_PROT, Address{machine_.cpu.get(machine_.isa.programCounter)}};
    next.reset();
    if (!ending_ && badAccess_ && isFetch(badAccess_->access))
      guarded([&] { next = redirect(badAccess_->address); });
  }
  if (!ending_)
    ending_ = processorFault();
  if (fiberIsBusy_) {
    cancelled_ = true;
    fiber_->resume();
    cancelled_ = false;
  }
  if (error_)
    std::rethrow_exception(std::exchange(error_, nullptr));
  return *ending_;
}

Ending Executor::processorFault() {
  Ending ending{Status::Fault, "", site()};
  if (badAccess_ && isFetch(badAccess_->access)) {
    ending.cause = noCodeAt(badAccess_->address);
    return ending;
  }
  // After a fault, Unicorn's program counter may show only the start of the block.
  if (blockRange().contains(watchedInstruction_))
    ending.site = watchedInstruction_;
  else if (!plan_.watched && latest_->instructions > 1)
    ending.unwatchedBlock = blockRange();
  if (badAccess_) {
    const bool writes =
        badAccess_->access == UC_MEM_WRITE_UNMAPPED || badAccess_->access == UC_MEM_WRITE_PROT;
    ending.cause =
        (writes ? "wrote to " : "read ") + machine_.describeBadAddress(badAccess_->address);
    return ending;
  }
  const Flow flow = flowAt(ending.site);
  if (flow == Flow::SystemCall)
    ending.cause = "made a system call, and there is no kernel here";
  else if (flow == Flow::Trap)
    ending.cause = "reached a trap";
  else if (flow == Flow::Next)
    ending.cause = "the processor could not carry out this instruction";
  else
    ending.cause = "jumped to an address that the processor refuses";
  return ending;
}

} // namespace elision
