// Takes the Run out of a finished Process.
#include "elision/emulator/library/exceptions/throw_log.h"
#include "elision/emulator/library/foundation/returns.h"
#include "elision/emulator/library/library.h"
#include "elision/emulator/library/swift/swift.h"
#include "elision/emulator/process/own_runtime.h"
#include "elision/emulator/process/process.h"

#include <fmt/format.h>

namespace elision {

Run Process::result(const Ending& ending, GuessAccount guessed) {
  program_->executed_ = executor_.blocks().takeInstructions();
  std::ranges::sort(program_->executed_);
  program_->classNames_ = classes_.names();

  Run run{runtime_.platform(),
          binding_,
          ending.status,
          {ending.cause, ending.site, ending.function},
          runtime_.finish()};
  run.log = std::move(log_);
  for (const Unit& unit : program_->units())
    run.notes.insert(run.notes.end(), unit.notes.begin(), unit.notes.end());
  if (std::string note = describeOwnRuntime(*program_); !note.empty())
    run.notes.push_back(std::move(note));
  run.standIns = std::move(guessed.standIns);
  run.guesses = std::move(guessed.guesses);
  run.restsOn = std::move(guessed.restsOn);
  std::ranges::move(guessed.notes, std::back_inserter(run.notes));
  scheduler_.report(run);
  run.throws = std::move(call_.state<ThrowLog>().throws);
  run.uncaught = std::move(call_.state<ThrowLog>().uncaught);
  std::ranges::move(libraryNotes(call_), std::back_inserter(run.notes));
  if (run.record.counters.missedPool)
    run.notes.push_back(fmt::format(
        "An object was autoreleased with no pool in place. {} would log that and leak it; here it "
        "is pooled as it would be inside an app's own pool.",
        run.platform.release().name()));
  for (const Image& image : program_->images()) {
    run.cost.textBytes += image.textBytes;
    run.cost.stubBytes += image.stubBytes;
  }
  run.cost.instructions = executor_.instructions();
  run.cost.codeReads = run.record.counters.codeReads;
  run.cost.conformanceRecordsRead = conformanceRecordsRead(call_);
  if (tracer_)
    run.trace = tracer_->take();
  run.program = program_;
  return run;
}

} // namespace elision
