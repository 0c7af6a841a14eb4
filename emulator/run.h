// Links units, executes them against the model of a release, and says what happened.
#pragma once

#include "elision/emulator/code/site_fault.h"
#include "elision/emulator/options.h"
#include "elision/emulator/status.h"
#include "elision/emulator/thrown.h"
#include "elision/emulator/trace.h"
#include "elision/emulator/unit.h"

#include <memory>

namespace elision {

class Program;
struct PeakStudy;

struct Cost {
  /// Of the program's own code, and of the stubs made for it.
  std::uint64_t textBytes = 0;
  std::uint64_t stubBytes = 0;
  /// Executed in the program and its stubs. The runtime's own are not modelled.
  std::uint64_t instructions = 0;
  std::uint64_t codeReads = 0;
  std::uint64_t conformanceRecordsRead = 0;
};

/// Why a run did not return.
struct Interruption {
  /// A clause: "read 0x0, which is not mapped".
  std::string cause;
  /// The program's instruction, and the function outside the program that it had called, if any.
  CodeAddress site{};
  CodeAddress function{};
};

/// An accept in a text that took part in no handshake.
struct Unreached {
  CodeAddress site{};
  /// Why, in a sentence or two.
  std::string explanation;
  /// What a run from the call before it gave, if one was made and gave a handshake.
  std::optional<Outcome> outcome{};
};

/// Something that a run took for granted, and what the truth could have changed.
struct Guess {
  enum class Kind : std::uint8_t {
    Offer,    ///< A stand-in offered an object. The real callee may pool it, or not autorelease it.
    Result,   ///< It returned zero or an empty object, which the program may have read.
    Block,    ///< It was handed a block, and did not call it.
    Function, ///< The same for a pointer to a function.
    Kept,     ///< It was handed an object that the real callee may keep, change or send messages.
    Written,  ///< It was handed memory that the real callee may write.
    Class,    ///< A class that the program asked for by name was taken to exist.
    Work,     ///< It is not of the C library or the runtime, so it may have handshakes of its own.
    Assumed,  ///< A function of the library returned an object in a way that nobody has observed.
  };
  static constexpr std::array<std::string_view, 9> kindNames{
      "offer", "result", "block", "function", "kept", "written", "class", "work", "assumed"};

  Kind kind{};
  /// Of the function, the selector or the class.
  std::string name;
  /// The first call at which it was made, and the function outside the program that served it.
  CodeAddress site{};
  CodeAddress function{};
  /// The value of `--stand-in` that would act as the stand-in did, if one would.
  std::optional<StandInKind> statement{};
};

struct Run {
  Platform platform;
  Binding binding = Binding::Eager;
  Status status = Status::Returned;
  /// For a fault or a limit.
  Interruption interruption;
  Record record;
  /// For each of `record.handshakes`, the instruction at fault if there is one.
  std::vector<std::optional<SiteFault>> faults;
  std::vector<std::string> log;
  std::vector<std::string> standIns;
  /// What was assumed or invented, a sentence each.
  std::vector<std::string> notes;
  Cost cost;
  Trace trace;
  /// For elision's own reports, which include program.h. That header is not installed.
  std::shared_ptr<const Program> program;
  /// For each of `record.tallies`, the instruction at fault if there is one.
  std::vector<std::optional<SiteFault>> tallyFaults{};
  /// In the order of the text.
  std::vector<Unreached> unreached;
  /// Those of `standIns` that belong to the runtime or to the C and C++ libraries, and whose result
  /// the program may have used.
  std::vector<std::string> restsOn{};
  /// It began at `main`.
  bool isWholeProgram = false;
  /// That `main` is the user's, so no unknown caller can have had a pool in place.
  bool beginsWithoutPool = false;
  /// By their numbers.
  std::vector<Throw> throws{};
  std::optional<Uncaught> uncaught{};
  /// One for each kind and name. A stand-in that `RunOptions::standIns` names is none.
  std::vector<Guess> guesses{};
  /// For elision's own reports. Null unless `RunOptions::study` asks for it.
  std::shared_ptr<const PeakStudy> study{};
};

/// One of the figures that reports give as the cost of a run.
struct CostFigure {
  /// In JSON and in scenarios.
  std::string_view key;
  std::string_view label;
  std::uint64_t (*of)(const Run&);
};

std::span<const CostFigure> costFigures();

/// The units must be for one processor. Throws InputError for a program that cannot launch; what
/// goes wrong after that is part of the result. Runs on different threads are independent.
Run run(std::vector<Unit> units, const RunOptions& options);

/// "2.1.2" or the like.
std::string unicornVersion();
/// Whether it has the virtual TLB, which makes guest stores several times as fast.
bool unicornHasFastPath();
/// How much address space, not memory, one run reserves.
std::uint64_t addressSpacePerRun();

} // namespace elision
