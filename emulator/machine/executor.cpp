#include "elision/emulator/machine/executor.h"

#include "elision/emulator/machine/stop.h"

#include <fmt/format.h>

#include <utility>

namespace elision {
namespace {

std::string noCodeAt(Address address) {
  return fmt::format("jumped to {:#x}, where there is no code", bits(address));
}

bool isFetch(uc_mem_type access) {
  return access == UC_MEM_FETCH_UNMAPPED || access == UC_MEM_FETCH_PROT;
}

} // namespace

Executor::Executor(Host& host, Cpu& cpu, CallFrame& frame, const Program& program,
                   HostFunctions& functions, std::uint64_t maxSteps)
    : host_(host), cpu_(cpu), frame_(frame), program_(program), functions_(functions),
      blocks_(cpu, program), maxSteps_(maxSteps), unwinder_(program, cpu, frame, thread_) {}

void Executor::watch(AddressRange range, InstructionWatcher watcher) {
  cpu_.hook(UC_HOOK_CODE, onInstruction,
            &instructionWatches_.emplace_back(InstructionWatch{this, std::move(watcher)}), range);
}

void Executor::watchBoundary(Address address, InstructionWatcher watcher) {
  blocks_.addBoundary(address);
  watch({address, 1}, std::move(watcher));
}

void Executor::watchForFaults(AddressRange range) {
  watchedInstruction_ = CodeAddress::Null;
  watch(range, [this](CodeAddress instruction) {
    if (!layout::hostFunctions.contains(instruction))
      watchedInstruction_ = instruction;
  });
}

void Executor::mapAndWatch(const Memory::Region& region, Watcher watcher) {
  cpu_.mapThrough(region.range, onLoad, onStore,
                  &regionWatches_.emplace_back(
                      RegionWatch{this, std::move(watcher), region.range, region.bytes.data()}));
}

void Executor::installHooks() {
  cpu_.hook(UC_HOOK_BLOCK, blockWatcher_ ? onWatchedBlock : onBlock, this);
  cpu_.hookGaps(UC_HOOK_MEM_INVALID, onBadAccess, this);
  cpu_.hook(UC_HOOK_INTR, onInterrupt, this);
  for (const int instruction : isaOf(program_.target()).systemCalls)
    cpu_.hook(UC_HOOK_INSN, onSystemCall, this, Cpu::everywhere, instruction);
}

Ending Executor::run(CodeAddress start) {
  if (!std::exchange(isHooked_, true))
    installHooks();
  ending_.reset();
  for (CodeAddress next = start; next != CodeAddress::Null && !ending_;) {
    badAccess_.reset();
    // No hook sees a jump into data.
    if (cpu_.start(std::exchange(next, CodeAddress::Null)) == UC_ERR_FETCH_PROT && !badAccess_)
      badAccess_ = {UC_MEM_FETCH_PROT, cpu_.programCounter()};
    if (!ending_ && badAccess_ && isFetch(badAccess_->access))
      guarded([&] {
        next = program_.codeAt(host_.redirect(badAccess_->address).value_or(Address::Null));
      });
    if (!ending_ && interrupted_) {
      // Either a thread's turn has just ended, or it has got its next.
      next = CodeAddress(HostFunctions::scheduler);
      if (interrupted_->registers) {
        cpu_.restore(interrupted_->registers);
        next = interrupted_->code;
        interrupted_.reset();
      }
    }
  }
  if (!ending_)
    ending_ = processorFault();
  ending_->unwatchedBlock = std::exchange(unwatchedBlock_, std::nullopt);
  cancelThreads();
  if (error_)
    std::rethrow_exception(std::exchange(error_, nullptr));
  return *ending_;
}

/// Only the functions that it calls may throw, and they are guarded. The glue needs no host.
void Executor::onBlock(uc_engine*, std::uint64_t start, std::uint32_t size, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  const Address address{start};
  if (const Block* block = self.blocks_.recall(address, size)) {
    if ((self.budget_ -= block->instructions) < 0)
      return self.enterBlock(address, size, block->instructions);
    self.noteLatest(*block);
  } else if (!layout::hostFunctions.contains(address)) {
    self.enterBlock(address, size, 0);
  } else if (address >= HostFunctions::scheduler) {
    self.enterHost(address);
  }
}

void Executor::enterBlock(Address address, std::uint32_t size, std::uint32_t refund) {
  budget_ += refund;
  if (turnIsOver_)
    return interrupt(address);
  guarded([&] {
    const Block& block = blocks_.study(address, size);
    noteLatest(block);
    budget_ -= block.instructions;
    if (block.misrun != Address::Null)
      return refuseMisrun(block.misrun);
    if (budget_ < 0)
      checkpoint();
  });
}

void Executor::refuseMisrun(CodeAddress code) {
  const Instruction instruction = *program_.decode(code);
  end({.status = Status::Fault,
       .cause = fmt::format(
           "`{}` belongs to {}, which the emulated processor would carry out wrongly; build "
           "without it, as for x86_64 and not x86_64h",
           instruction.text, isaOf(program_.target()).misruns(instruction.bytes)),
       .site = code,
       .isUnsupported = true});
}

void Executor::enterHost(Address function) {
  if (ending_)
    return;
  if (turnIsOver_)
    return interrupt(function);
  guarded([&] {
    charge(1);
    if (thread_ == nullptr)
      return dispatch(function);
    pending_ = function;
    resumeThread();
  });
}

void Executor::dispatch(Address function) {
  function_ = function;
  if (functions_.beginsAt(function))
    host_.serve(HostFunctions::indexOf(function), function);
  else if (function == HostFunctions::scheduler)
    sitOutTurn();
  else if (function == HostFunctions::returned)
    fault("jumped to where a call from the runtime returns, with none under way");
  else
    fault(noCodeAt(function));
  function_ = Address::Null;
}

void Executor::checkpoint() {
  constexpr std::uint64_t interval = 1 << 18;
  const std::uint64_t taken = steps();
  if (taken > maxSteps_)
    reachLimit(fmt::format("the program did not end within {} steps; --max-steps raises the limit",
                           fmt::group_digits(maxSteps_)));
  if (granted_ > 0)
    host_.poll();
  turnIsOver_ = threads_.size() > 1 && taken - turnStart_ >= interval;
  budget_ = static_cast<std::int64_t>(std::min(interval, maxSteps_ - taken));
  granted_ = taken + budget_;
}

CodeAddress Executor::pinSite() {
  // Within a block, Unicorn's program counter may show only the start.
  if (watchedInstruction_ && siteBlock().contains(*watchedInstruction_))
    return *watchedInstruction_;
  if (!watchedInstruction_ && latest_->instructions > 1)
    unwatchedBlock_ = siteBlock();
  return site();
}

Flow Executor::flowAt(CodeAddress instruction) const {
  const auto [known, isNew] = flows_.try_emplace(instruction, Flow::Next);
  if (isNew)
    if (const auto decoded = program_.decode(instruction))
      known->second = decoded->flow;
  return known->second;
}

void Executor::onWatchedBlock(uc_engine* engine, std::uint64_t start, std::uint32_t size,
                              void* context) {
  Executor& self = *static_cast<Executor*>(context);
  if (const Address address{start};
      address < HostFunctions::jumpGlue || address >= HostFunctions::scheduler)
    self.guarded([&] { self.blockWatcher_(address); });
  if (!self.ending_)
    onBlock(engine, start, size, context);
}

void Executor::onInstruction(uc_engine*, std::uint64_t start, std::uint32_t, void* context) {
  const auto& watch = *static_cast<const InstructionWatch*>(context);
  Executor& self = *watch.executor;
  if (!self.ending_)
    self.guarded([&] { watch.watcher(self.cpu_.runningAt(Address{start})); });
}

bool Executor::onBadAccess(uc_engine*, uc_mem_type access, std::uint64_t address, int size,
                           std::int64_t, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  bool mended = false;
  if (access == UC_MEM_READ_UNMAPPED || access == UC_MEM_WRITE_UNMAPPED)
    self.guarded(
        [&] { mended = self.host_.supply({Address{address}, static_cast<std::uint64_t>(size)}); });
  if (!mended && !self.badAccess_)
    self.badAccess_ = {access, Address{address}};
  return mended;
}

std::uint64_t Executor::onLoad(uc_engine*, std::uint64_t offset, unsigned size, void* context) {
  const auto& watch = *static_cast<const RegionWatch*>(context);
  watch.executor->guarded([&] { watch.watcher(watch.range.begin + offset); });
  std::uint64_t value = 0;
  std::memcpy(&value, watch.bytes + offset, size);
  return value;
}

void Executor::onStore(uc_engine*, std::uint64_t offset, unsigned size, std::uint64_t value,
                       void* context) {
  const auto& watch = *static_cast<const RegionWatch*>(context);
  watch.executor->guarded([&] { watch.watcher(watch.range.begin + offset); });
  std::memcpy(watch.bytes + offset, &value, size);
}

void Executor::onInterrupt(uc_engine*, std::uint32_t, void* context) {
  static_cast<Executor*>(context)->cpu_.stop();
}

void Executor::onSystemCall(uc_engine*, void* context) {
  Executor& self = *static_cast<Executor*>(context);
  self.guarded([&] { self.end(self.processorFault()); });
}

void Executor::end(Ending ending) {
  if (!ending_)
    ending_ = std::move(ending);
  cpu_.stop();
}

void Executor::endByException() {
  try {
    throw;
  } catch (const Stop& stop) {
    end({.status = stop.status,
         .cause = stop.cause,
         .site = site(),
         .function = CodeAddress(function_),
         .isDeadlock = stop.isDeadlock});
  } catch (const Cancelled&) { // NOLINT(bugprone-empty-catch): the run has its ending already.
  } catch (...) {
    error_ = std::current_exception();
    end({Status::Fault});
  }
}

Ending Executor::processorFault() {
  Ending ending{Status::Fault, "", site()};
  if (badAccess_ && isFetch(badAccess_->access)) {
    ending.cause = noCodeAt(badAccess_->address);
    return ending;
  }
  ending.site = pinSite();
  if (badAccess_) {
    const bool writes =
        badAccess_->access == UC_MEM_WRITE_UNMAPPED || badAccess_->access == UC_MEM_WRITE_PROT;
    ending.cause = (writes ? "wrote to " : "read ") + host_.describeBadAddress(badAccess_->address);
    ending.badAddress = badAccess_->address;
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
