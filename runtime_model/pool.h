// A thread's autorelease pools: one stack of entries, cut into pages.
//
// Pages before the hot one are always full and those after it are empty, so the entries are one
// sequence here and a page is a stretch of it. Pages matter all the same: they give entries their
// addresses, coalescing stops at their edge, and the printer shows them.
#pragma once

#include "elision/runtime_model/record.h"

#include <functional>

namespace elision {

class Pool {
public:
  /// The token of a first pool that has no page yet.
  static constexpr Address placeholder{1};

  /// Pages get addresses from `pages` on. Nothing is stored there.
  Pool(const Platform& platform, Address pages);

  /// Returns the token to pop with.
  Address push();
  void add(const PoolEntry& entry);
  /// Whether an autorelease would find a pool, or at least a page.
  bool isInPlace() const { return pageCount_ > 0 || hasPlaceholder_; }

  /// How many entries stay if `token` is popped. Nothing if it is not a token.
  std::optional<std::size_t> depthOf(Address token) const;
  /// Removes the newest entry.
  PoolEntry take();
  /// Ends a pop whose entries have all been taken, by freeing pages.
  void finishPop();

  /// Oldest first.
  const std::vector<PoolEntry>& entries() const { return entries_; }
  /// Gives the entries away, leaving the pool without use.
  std::vector<PoolEntry> abandon() && { return std::move(entries_); }
  std::size_t entriesPerPage() const { return capacity_; }

  /// What `_objc_autoreleasePoolPrint` writes.
  std::string print(Address thread, const std::function<std::string(Address)>& className) const;

private:
  bool coalesce(const PoolEntry& entry);
  void append(const PoolEntry& entry);
  Address addressOf(std::size_t index) const;

  Platform platform_;
  Address pages_;
  std::size_t pageSize_;
  std::size_t headerSize_;
  std::size_t capacity_;
  bool coalesces_;

  std::vector<PoolEntry> entries_;
  std::size_t pageCount_ = 0;
  std::size_t hotPage_ = 0;
  bool hasPlaceholder_ = false;
};

} // namespace elision
