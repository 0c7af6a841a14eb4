// Drives the processor: counts instructions, enters library functions, and notices how a run ends.
//
// One hook sees the start of every block. Unicorn calls a lone hook directly from translated code,
// so it is cheap, and every function outside the program begins a block. Nothing else is hooked on
// the way of an ordinary run.
#pragma once

#include "elision/emulator/machine/blocks.h"
#include "elision/emulator/machine/entries.h"
#include "elision/emulator/machine/fiber.h"
#include "elision/emulator/machine/stop.h"

#include <exception>
#include <unordered_map>

namespace elision {

struct Ending {
  Status status = Status::Returned;
  /// For a fault or a limit: a clause, such as "read 0x0, which is not mapped".
  std::string cause;
  /// The program's instruction, and the function outside it that was running, if any.
  Address site{};
  Address function{};
  /// The program was left other than by the return of its entry.
  bool left = false;
  /// The fault lies somewhere in this block. A run that watches the block tells where.
  std::optional<AddressRange> unwatchedBlock;
};

struct ExecutionPlan {
  /// The code of a fragment, which has no frame to return from.
  AddressRange fragment;
  /// Running off the end of this code ends the run. Off any other it is a fault.
  std::vector<Address> openEnds;
  /// Library functions may call guest code.
  bool callsBack = false;
  /// Where every instruction is seen, not only every block.
  std::optional<AddressRange> watched;
};

class Executor {
public:
  Executor(Machine& machine, ExecutionPlan plan);

  /// Runs from `start`. Throws InputError if a library function does.
  Ending run(Address start);

  // For library functions.

  /// Of the entry that is being served.
  std::uint64_t datum() const { return datum_; }
  /// Calls guest code, or a library function, and waits for its result.
  std::uint64_t call(Address function, std::initializer_list<std::uint64_t> arguments);
  /// Counts work that the host does for the program against the limit of steps.
  void charge(std::uint64_t steps);
  /// Ends the run well once the current function returns.
  void finish(bool left);
  /// What follows is the doing of none of the program's instructions.
  void forgetSite() { latest_ = &noBlock; }
  /// The return address that ends the run.
  Address exit() const { return exit_; }

  /// A DirectHandler, for a handler that asks for no datum. Defined in perform.h.
  template <Handler handler>
  static void enterDirectly(Executor& self, Address address);

  /// Those of the program and its stubs.
  std::uint64_t instructions() const { return steps() - hostSteps_; }
  std::vector<Address> takeInstructions() { return blocks_.takeInstructions(); }

private:
  static void onBlock(uc_engine*, std::uint64_t address, std::uint32_t size, void* self);
  static void onFragmentBlock(uc_engine*, std::uint64_t address, std::uint32_t size, void* self);
  static void onInstruction(uc_engine*, std::uint64_t address, std::uint32_t size, void* self);
  static void onBoundary(uc_engine*, std::uint64_t address, std::uint32_t size, void* self);
  static bool onBadAccess(uc_engine*, uc_mem_type access, std::uint64_t address, int size,
                          std::int64_t value, void* self);
  static void onInterrupt(uc_engine*, std::uint32_t number, void* self);
  static void onSystemCall(uc_engine*, void* self);

  /// Keeps exceptions from crossing Unicorn or the edge of the fiber.
  void guarded(auto&& work) {
    try {
      work();
    } catch (...) {
      endByException();
    }
  }
  void endByException();
  void installHooks();
  void hookBadAccesses();
  void beginBlock(Address address, std::uint32_t size);
  void renewBudget();
  static void enter(Executor& self, Address address);
  void setEntersDirectly(bool directly);
  void enterWithCare(Address address);
  void dispatch(Address address);
  void perform(Handler handler, Address address);
  void serve();
  void checkpoint();
  void followFragment(Address next);
  std::optional<Address> redirect(Address destination);
  void end(Ending ending);
  Ending processorFault();
  /// The program's latest instruction, or the last of the block that it is in.
  Address site() const { return Address{latest_->last}; }
  AddressRange blockRange() const {
    return latest_ == &noBlock ? AddressRange{} : blocks_.rangeOf(*latest_);
  }
  /// Where that instruction leads.
  Flow flowAt(Address instruction) const;
  std::uint64_t steps() const { return granted_ - budget_; }

  Machine& machine_;
  ExecutionPlan plan_;
  BlockTable blocks_;
  std::optional<Fiber> fiber_;
  Address exit_;
  Address returned_;

  /// Steps until the next checkpoint, and all that have been allowed so far.
  std::int64_t budget_ = 0;
  std::uint64_t granted_ = 0;
  std::uint64_t hostSteps_ = 0;
  static constexpr Block noBlock{};
  /// The latest block of the program's own, which a stub is not.
  const Block* latest_ = &noBlock;
  /// Whether that is the latest of any kind. Kept for fragments only.
  bool justLeftBlock_ = false;
  bool enteredByBranch_ = false;
  unsigned fragmentDepth_ = 0;
  Address watchedInstruction_{};
  mutable std::unordered_map<Address, Flow> flows_;

  /// There is no tracer and no fiber, and the run has not ended.
  bool entersDirectly_ = false;
  /// For each address among the hot entries.
  std::array<DirectHandler, Entries::hot.size> directHandlers_{};
  Address pending_{};
  std::uint64_t datum_ = 0;
  bool fiberIsBusy_ = false;
  bool cancelled_ = false;

  struct BadAccess {
    uc_mem_type access;
    Address address;
  };
  std::optional<BadAccess> badAccess_;
  std::optional<Ending> ending_;
  std::exception_ptr error_;
};

} // namespace elision
