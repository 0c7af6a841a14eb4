#include "elision/emulator/sweep/warm_up.h"

#include "elision/emulator/process/process.h"

#include <llvm/ADT/STLExtras.h>

namespace elision::sweep {
namespace {

/// Of instructions. A decoded instruction takes some 500 bytes, and a noted one takes 32.
constexpr std::size_t mostDecoded = 200'000;
constexpr std::size_t mostNoted = 1'000'000;

/// Those that occur more than once, each once and the commonest first.
template <class Value>
std::vector<Value> repeatedAmong(std::vector<Value> values) {
  std::ranges::sort(values);
  std::vector<std::pair<Value, std::ptrdiff_t>> counted;
  for (auto next = values.begin(); (next = std::adjacent_find(next, values.end())) != values.end();
       next += counted.back().second)
    counted.emplace_back(*next, std::upper_bound(next, values.end(), *next) - next);
  std::ranges::stable_sort(counted, std::greater(), [](const auto& each) { return each.second; });
  const auto repeated = llvm::make_first_range(counted);
  return {repeated.begin(), repeated.end()};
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
