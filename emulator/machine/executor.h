// Drives the processor: counts instructions, enters host functions, and notices how a run ends.
//
// One hook sees the start of every block. Unicorn calls a lone hook directly from translated code,
// so it is cheap, and every function outside the program begins a block. Nothing else is hooked on
// the way of an ordinary run.
#pragma once

#include "elision/emulator/machine/blocks.h"
#include "elision/emulator/machine/call_frame.h"
#include "elision/emulator/machine/host_functions.h"
#include "elision/emulator/machine/unwinder.h"
#include "elision/emulator/status.h"

#include <exception>

namespace elision {

struct Ending {
  Status status = Status::Returned;
  /// For a fault or a limit: a clause, such as "read 0x0, which is not mapped".
  std::string cause;
  /// The program's instruction, and the function outside it that was running, if any.
  CodeAddress site{};
  CodeAddress function{};
  /// The program was left other than by the return of its entry.
  bool left = false;
  /// The fault lies somewhere in this block. A run that watches the block tells where.
  std::optional<AddressRange> unwatchedBlock;
  /// The fault is ours: the emulated processor would get the instruction wrong.
  bool isUnsupported = false;
  bool isDeadlock = false;
  /// What a load or store that faulted was for.
  Address badAddress{};
};

/// What the executor asks of the layer that it serves. Each may throw a Stop.
class Host {
public:
  virtual ~Host() = default;

  /// Does the work of the host function with that index and address.
  virtual void serve(std::size_t index, Address function) = 0;
  /// Maps memory that the program has used and does not have. False if that is a fault.
  virtual bool supply(AddressRange access) = 0;
  /// Where a jump to something other than code really leads, if anywhere.
  virtual std::optional<Address> redirect(Address destination) = 0;
  /// "0x10, which is not mapped"
  virtual std::string describeBadAddress(Address address) const = 0;
  /// Called every few milliseconds.
  virtual void poll() = 0;
  /// The running thread has had its turn, and another may have one.
  virtual void yieldThread() = 0;
};

class Executor {
public:
  using Watcher = std::function<void(Address)>;
  using InstructionWatcher = std::function<void(CodeAddress)>;

  Executor(Host& host, Cpu& cpu, CallFrame& frame, const Program& program, HostFunctions& functions,
           std::uint64_t maxSteps);

  // Before the first run.

  /// Lets host functions call guest code, which makes every call of one a little dearer.
  void allowCallbacks();
  /// Calls `watcher` with the address of each block before it runs.
  void watchBlocks(Watcher watcher) { blockWatcher_ = std::move(watcher); }
  /// Lets a fault in `range` be pinned on its very instruction.
  void watchForFaults(AddressRange range);

  /// Maps a region, and calls `watcher` with the address of each load and store there.
  void mapAndWatch(const Memory::Region& region, Watcher watcher);

  // Before the code in question first runs.

  /// Calls `watcher` before each instruction in `range`.
  void watch(AddressRange range, InstructionWatcher watcher);
  /// The same for the address where some code ends. What follows is not counted as part of it.
  void watchBoundary(Address address, InstructionWatcher watcher);

  /// Runs from `start`. Throws InputError if a host function does.
  Ending run(CodeAddress start);

  // During a run.

  /// Calls guest code, or a host function, and waits for its result.
  std::uint64_t call(Address function, std::span<const std::uint64_t> arguments);
  /// Does the work of another host function as part of this one, with the same return address.
  void serveInPlace(Address function);
  /// Counts work that the host does for the program against the limit of steps.
  void charge(std::uint64_t steps) {
    hostSteps_ += steps;
    if ((budget_ -= static_cast<std::int64_t>(steps)) < 0)
      checkpoint();
  }
  /// Ends the run well once the current function returns.
  void finish(bool left) { end({.site = site(), .left = left}); }
  /// For whoever watches every instruction anyway: does what `watchForFaults` would.
  void noteInstruction(CodeAddress instruction) { watchedInstruction_ = instruction; }
  /// What follows is the doing of none of the program's instructions.
  void forgetSite() { latest_ = &BlockTable::none; }

  // From a host function that may call back. The first thread is the one that the run began on.

  /// A thread that will run `body`, which must end with `leaveThread`.
  Thread& addThread(Address stackTop, std::function<void()> body);
  Thread& mainThread() { return threads_.front(); }
  /// Returns when some thread switches back to this one.
  void switchTo(Thread& next);
  /// Goes on with `next` once this thread's body has returned.
  void leaveThread(Thread& next) { next_ = &next; }

  /// The program's latest instruction, or the last of the block that it is in. A stub is no part of
  /// the program.
  CodeAddress site() const { return latest_->last; }
  /// The very instruction, for one that ends the run. Unless it is being watched, that is the site
  /// for now, and the ending asks for a run that watches its block.
  CodeAddress pinSite();
  AddressRange siteBlock() const { return latest_->range; }
  /// Appends the return address of each frame of this thread, innermost first, to the one of the
  /// running host function, until there are `most` or the frames lie above `top`.
  void addCallers(std::vector<CodeAddress>& returns, std::size_t most,
                  Address top = Address{~std::uint64_t{0}}) const;
  Unwinder& unwinder() { return unwinder_; }
  /// Where an instruction leads.
  Flow flowAt(CodeAddress instruction) const;

  /// Those of the program and its stubs.
  std::uint64_t instructions() const { return steps() - hostSteps_; }
  HostFunctions& functions() { return functions_; }
  BlockTable& blocks() { return blocks_; }

private:
  struct InstructionWatch {
    Executor* executor;
    InstructionWatcher watcher;
  };
  struct RegionWatch {
    Executor* executor;
    Watcher watcher;
    AddressRange range;
    std::uint8_t* bytes;
  };
  /// Where a thread was when its turn ended.
  struct Interrupted {
    CodeAddress code;
    Cpu::Context registers;
  };
  struct BadAccess {
    uc_mem_type access;
    Address address;
  };

  static void onBlock(uc_engine*, std::uint64_t start, std::uint32_t size, void* context);
  static void onWatchedBlock(uc_engine*, std::uint64_t start, std::uint32_t size, void* context);
  static void onInstruction(uc_engine*, std::uint64_t start, std::uint32_t size, void* context);
  static bool onBadAccess(uc_engine*, uc_mem_type access, std::uint64_t address, int size,
                          std::int64_t value, void* context);
  static std::uint64_t onLoad(uc_engine*, std::uint64_t offset, unsigned size, void* context);
  static void onStore(uc_engine*, std::uint64_t offset, unsigned size, std::uint64_t value,
                      void* context);
  static void onInterrupt(uc_engine*, std::uint32_t number, void* context);
  static void onSystemCall(uc_engine*, void* context);

  /// Thrown into the functions that still wait when a run ends.
  struct Cancelled {};

  /// Keeps exceptions from crossing Unicorn or the edge of a fiber.
  void guarded(auto&& work) {
    try {
      work();
    } catch (...) {
      endByException();
    }
  }
  void endByException();

  void installHooks();
  void noteLatest(const Block& block) {
    if (block.last != Address::Null)
      latest_ = &block;
  }
  void enterBlock(Address address, std::uint32_t size, std::uint32_t refund);
  void refuseMisrun(CodeAddress code);
  void enterHost(Address function);
  void dispatch(Address function);
  Thread& makeThread(std::size_t fiberSize);
  void checkNesting() const;
  void resumeThread();
  void serveGuest();
  void cancelThreads();
  void beginTurn();
  void interrupt(Address code);
  void sitOutTurn();
  void checkpoint();
  void end(Ending ending);
  Ending processorFault();
  std::uint64_t steps() const { return granted_ - budget_; }

  Host& host_;
  Cpu& cpu_;
  CallFrame& frame_;
  const Program& program_;
  HostFunctions& functions_;
  BlockTable blocks_;
  Watcher blockWatcher_;
  std::deque<InstructionWatch> instructionWatches_;
  std::deque<RegionWatch> regionWatches_;
  bool isHooked_ = false;

  /// Steps until the next checkpoint, and all that have been allowed so far.
  std::int64_t budget_ = 0;
  std::uint64_t granted_ = 0;
  std::uint64_t hostSteps_ = 0;
  std::uint64_t maxSteps_;

  const Block* latest_ = &BlockTable::none;
  /// The host function that is running, if one is.
  Address function_{};
  /// Nothing unless faults are watched for.
  std::optional<CodeAddress> watchedInstruction_;
  mutable std::unordered_map<CodeAddress, Flow> flows_;

  /// Empty, and null, unless callbacks are allowed.
  std::deque<Thread> threads_;
  Thread* thread_ = nullptr;
  Thread* next_ = nullptr;
  Unwinder unwinder_;
  std::uint64_t turnStart_ = 0;
  bool turnIsOver_ = false;
  std::optional<Interrupted> interrupted_;
  /// The host function that the fiber is to serve.
  Address pending_{};
  bool cancelled_ = false;

  std::optional<AddressRange> unwatchedBlock_;
  std::optional<BadAccess> badAccess_;
  std::optional<Ending> ending_;
  std::exception_ptr error_;
};

} // namespace elision
