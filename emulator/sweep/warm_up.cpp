#include "elision/emulator/sweep/warm_up.h"

#include "elision/emulator/process/process.h"

#include <llvm/ADT/STLExtras.h>

namespace elision::sweep {
namespace {

/// Of instructions. A decoded instruction takes some 500 bytes, and a noted one takes 32.
constexpr std::size_t mostDecoded = 200'000;
constexpr std::size_t mostNoted = 1'000'000;

/// Those that occur more than once, each once and in order.
template <class Value>
std::vector<Value> repeatedAmong(std::vector<Value> values) {
  std::ranges::sort(values);
  std::vector<Value> repeated;
  for (auto next = values.begin(); (next = std::adjacent_find(next, values.end())) != values.end();
       next = std::upper_bound(next, values.end(), *next))
    repeated.push_back(*next);
  return repeated;
}

} // namespace

WarmUp::WarmUp(Process& process)
    : process_(process), translatedInstructions_(process.executor().blocks().forget()) {
  process.program().instructions().settle();
  process.cpu().logTranslations();
}

ColdCode WarmUp::coldCode() const {
  return {process_.cpu().translations(), process_.program().instructions().recent()};
}

void WarmUp::note(const ColdCode& cold) {
  if (noted_.instructions.size() > mostNoted)
    return;
  llvm::append_range(noted_.blocks, cold.blocks);
  llvm::append_range(noted_.instructions, cold.instructions);
}

void WarmUp::finish() {
  for (const Cpu::Translation& block : repeatedAmong(std::move(noted_.blocks))) {
    if ((translatedInstructions_ += block.instructions) > Cpu::mostTranslatedAhead)
      break;
    process_.executor().functions().writeAhead(block.start);
    process_.cpu().translate(block);
  }
  InstructionCache& cache = process_.program().instructions();
  const std::vector<InstructionCache::Key> keys = repeatedAmong(std::move(noted_.instructions));
  for (const InstructionCache::Key& key : llvm::ArrayRef(keys).take_front(mostDecoded))
    cache.at(key);
  cache.settle();
}

} // namespace elision::sweep
