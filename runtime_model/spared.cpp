// Counts the entries that the pools would have held, had each doubted offer pooled its object. That
// is the other bound of a peak that rests on a guess. Nothing here changes what the runtime does.
#include "elision/runtime_model/internal/profiler.h"
#include "elision/runtime_model/runtime.h"

#include <algorithm>

namespace elision {

void Runtime::doubtOffer(ObjectRef value) {
  if (thread_.slot.isFull() && thread_.slot.value == value)
    thread_.slot.isDoubted = true;
}

void Runtime::noteSpared() {
  const Pool& pool = thread_.pool;
  const std::size_t height = pool.entries().size() + (pool.hasPlaceholder() ? 1 : 0);
  ++thread_.spared.try_emplace(thread_.spared.end(), height)->second;
  ++spared_;
  notePeakIfPooled();
}

/// What came before the boundary at `depth` stays, unless the thread is exiting.
void Runtime::drainSpared(std::size_t depth) {
  auto& spared = thread_.spared;
  for (auto each = thread_.exiting && depth == 0 ? spared.begin() : spared.upper_bound(depth);
       each != spared.end(); each = spared.erase(each))
    spared_ -= each->second;
}

void Runtime::notePeakIfPooled() {
  // The first entry would have brought the first pool's boundary with it.
  const bool owesBoundary = thread_.pool.hasPlaceholder() && !thread_.spared.empty();
  std::uint64_t& peak = ledger_.record().peakIfPooled;
  peak = std::max(peak, profiler_->level().poolEntries + spared_ + (owesBoundary ? 1 : 0));
}

} // namespace elision
