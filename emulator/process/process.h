// One process: its images in memory, a processor to run them, the model of the runtime, and the
// host's library around it. A Launch drives it. Host functions never see it; they are handed a
// Call.
#pragma once

#include "elision/emulator/guess/guesses.h"
#include "elision/emulator/library/imports/library_imports.h"
#include "elision/emulator/library/objc/classes.h"
#include "elision/emulator/library/scheduler.h"
#include "elision/emulator/process/start_up.h"
#include "elision/emulator/process/tracer.h"
#include "elision/emulator/run.h"

namespace elision {

class Process final : Host, Guest, Environment {
public:
  /// Links and loads the program. The options must outlive it. Throws InputError or Stop.
  Process(std::vector<Unit> units, const RunOptions& options);
  /// A fresh process of a program that another has loaded, which takes no linking. The options must
  /// choose the same runtime, binding and selector stubs. Any thread may do this at any time.
  Process(const Program& loaded, const RunOptions& options);
  ~Process() override;

  const RunOptions& options() const { return options_; }
  const Program& program() const { return *program_; }
  std::shared_ptr<const Program> sharedProgram() const { return program_; }
  Cpu& cpu() { return cpu_; }
  Executor& executor() override { return executor_; }
  Call& call() { return call_; }
  Guesses& guesses() override { return guesses_; }
  const StartUp& startUp() const { return *startUp_; }
  Address importedFunction(std::string_view name) { return imports_.function(name); }
  /// The return address that ends the run.
  Address exit() const { return exit_; }
  /// Ends the run once that host function has done its work.
  void endAfter(Address function) { lastFunction_ = function; }
  /// Says where a jump to something other than code leads, before any guess does.
  using Diversion = std::function<std::optional<Address>(Address)>;
  void divertJumps(Diversion diversion) { diversion_ = std::move(diversion); }

  /// Runs from a host function. Call it once. A fault in `watched` is pinned on its instruction.
  Ending run(Handler start, std::optional<AddressRange> watched);
  /// From within that function.
  void runInitialisers(const std::set<CodeAddress>& skipped);
  /// Leaves the handshakes and the steps so far out of the result, with a note.
  void forgetHandshakes();
  /// After the run: does some more work, which must end with `Executor::finish`.
  Ending runHostFunction(std::string name, Handler handler);
  /// After the run: destroys the main thread's variables, and drains its pool.
  Ending exitThread(bool runsExitHandlers);
  Run result(const Ending& ending, GuessAccount guessed);

private:
  // For the library.

  Allocator& allocator() override { return allocator_; }
  Scheduler& scheduler() override { return scheduler_; }
  Address addFunction(std::string name, Handler handler) override;
  void log(std::string text) override;

  // For the model.

  bool read(Address address, std::span<std::uint8_t> bytes) const override {
    return memory_.read(address, bytes);
  }
  PointerKind identify(ObjectRef value) override;
  ObjectRef send(Message message, ObjectRef receiver) override;
  void initialiseIfClass(ObjectRef value) override;
  Address classOf(ObjectRef value) override { return memory_.pointer(addressOf(value)); }
  std::string className(Address cls) override;
  void addCallers(std::vector<CodeAddress>& returns, std::size_t most) override {
    executor_.addCallers(returns, most);
  }
  Address stackPointer() override { return executor_.unwinder().programStack(); }

  // For the executor.

  void serve(std::size_t index, Address function) override;
  bool supply(AddressRange access) override {
    return guesses_.memory().supply(access) || guesses_.standIns().supplyVariable(access.begin);
  }
  std::optional<Address> redirect(Address destination) override {
    const std::optional<Address> diverted = diversion_ ? diversion_(destination) : std::nullopt;
    return diverted ? diverted : guesses_.redirect(destination);
  }
  std::string describeBadAddress(Address address) const override;
  void poll() override;
  void yieldThread() override { scheduler_.endTurn(); }

  Process(std::shared_ptr<Program> program, const RunOptions& options);
  RuntimeSetup runtimeSetup(const Platform& platform);
  void link();
  void load();
  void interpose(const Image& image);
  void adoptSdk();
  void mapImages();
  /// Whether the host may have to call the program's code.
  bool mayCallBack();
  void checkHeapAccess(Address address);
  void checkMallocAccess(Address address, bool isByInstruction);

  const RunOptions& options_;
  std::shared_ptr<Program> program_;
  Memory& memory_;
  HostFunctions& functions_;
  /// By the index of each host function.
  std::deque<Handler> handlers_;
  Cpu cpu_;
  Call call_;
  Executor executor_;
  Allocator allocator_;
  Guesses guesses_;
  LibraryImports imports_;
  std::optional<Tracer> tracer_;
  Runtime runtime_;
  Classes classes_;
  Scheduler scheduler_;
  Binding binding_;
  std::optional<StartUp> startUp_;
  Address exit_{};
  Address lastFunction_{};
  Diversion diversion_;
  std::vector<std::string> log_;
};

} // namespace elision
