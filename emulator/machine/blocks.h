// What is known of each run of instructions that Unicorn executes as one.
//
// A block is disassembled the first time it runs. After that, counting its instructions and knowing
// the last of them costs one look into a table.
#pragma once

#include "elision/emulator/machine/cpu.h"
#include "elision/emulator/program.h"

#include <deque>
#include <set>
#include <unordered_map>

namespace elision {

struct Block {
  AddressRange range;
  std::uint32_t instructions = 0;
  /// Its last instruction. Null in a stub.
  CodeAddress last{};
  /// Its first instruction that Unicorn would get wrong, if it has one.
  CodeAddress misrun{};
};

class BlockTable {
public:
  BlockTable(const Cpu& cpu, const Program& program) : cpu_(cpu), program_(program) {
    recent_.fill(&none);
  }

  static constexpr Block none{};

  /// The block, if it has run lately. Otherwise null.
  const Block* recall(Address address, std::uint32_t size) const {
    const Block* block = recent_[recentIndex(address)];
    return block->range.begin == address && block->range.size == size ? block : nullptr;
  }
  /// The block that the processor is about to run.
  const Block& study(Address address, std::uint32_t size);

  /// Counting stops at `address`, as the run does.
  void addBoundary(Address address) { boundaries_.insert(address); }

  /// The start of every instruction in a block that has run, in no order.
  std::vector<CodeAddress> takeInstructions() { return std::move(instructions_); }
  /// Acts from now on as if no block had run. Returns how many instructions those blocks had.
  std::size_t forget();

private:
  static constexpr std::size_t recentCount = 4096;
  static std::size_t recentIndex(Address address) { return bits(address) % (2 * recentCount) / 2; }

  const Cpu& cpu_;
  const Program& program_;
  std::set<Address> boundaries_;
  /// A block stays here when it is forgotten, since it may be the latest of a thread.
  std::deque<Block> blocks_;
  std::unordered_map<Address, Block*> byAddress_;
  std::array<const Block*, recentCount> recent_;
  std::vector<CodeAddress> instructions_;
};

} // namespace elision
