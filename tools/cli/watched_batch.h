#pragma once

#include "elision/scenarios/job.h"
#include "elision/tools/cli/interrupt.h"
#include "elision/tools/report/terminal.h"

namespace elision {

/// While one exists, batches that use its options show their progress and end on Ctrl-C.
class WatchedBatch {
public:
  explicit WatchedBatch(unsigned threads)
      : options{threads,
                [this](std::size_t done, std::size_t total) {
                  progress_.show(grouped(done) + " of " + counted(total, "run") +
                                 "; Ctrl-C reports those so far");
                },
                InterruptGuard::wasInterrupted} {}

  const BatchOptions options;

private:
  InterruptGuard interrupt_;
  ProgressLine progress_;
};

} // namespace elision
