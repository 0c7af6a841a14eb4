#include "elision/emulator/explain/missing_pools.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/base/prose.h"
#include "elision/emulator/explain/call_sites.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/emulator/program.h"

#include <fmt/format.h>

#include <set>

namespace elision {
namespace {

struct ThreadKind {
  bool isMain;
  bool exits;
  CodeAddress outermost;

  auto operator<=>(const ThreadKind&) const = default;
};

struct ThreadsOfKind {
  std::set<ThreadId> threads;
  /// By call and class.
  std::map<std::pair<CodeAddress, Address>, std::uint64_t> objects;
  std::uint64_t pooled = 0;
  std::uint64_t inSlot = 0;
};

std::string nameThreads(const std::set<ThreadId>& threads) {
  constexpr std::size_t mostNamed = 4;
  if (threads.contains(ThreadId::Main))
    return "the main thread";
  std::vector<std::string> numbers;
  numbers.reserve(threads.size());
  for (const ThreadId thread : threads)
    numbers.push_back(std::to_string(number(thread)));
  return (threads.size() == 1 ? "thread " : "threads ") + abridgedList(numbers, mostNamed);
}

std::string explainFate(const ThreadKind& kind, const ThreadsOfKind& group) {
  const bool isOne = group.pooled + group.inSlot == 1;
  const std::string_view them = isOne ? "it" : "them";
  const std::string_view thread = group.threads.size() == 1 ? "The thread" : "Each thread";
  std::string fate =
      kind.isMain  ? fmt::format("No pool drains {} as long as the program runs.", them)
      : kind.exits ? fmt::format("Nothing released {} until {} exited.", them,
                                 group.threads.size() == 1 ? "the thread" : "each thread")
                   : fmt::format("{} had not exited when the run ended, so nothing has released "
                                 "{}. As long as it lives, no pool will ever drain {}.",
                                 thread, them, them);
  if (group.inSlot > 0)
    fate += fmt::format(" {} stayed in the slot, where OBJC_DEBUG_MISSING_POOLS does not look.",
                        isOne ? "The object" : grouped(group.inSlot) + " of them");
  return fate;
}

PoollessThreads explainThreads(const Run& run, const ThreadKind& kind, const ThreadsOfKind& group) {
  const std::uint64_t total = group.pooled + group.inSlot;
  PoollessThreads why{fmt::format("{} {} autoreleased on {} with no pool in place.",
                                  counted(total, "object"), total == 1 ? "was" : "were",
                                  nameThreads(group.threads)),
                      {},
                      explainFate(kind, group)};
  std::vector<std::pair<std::pair<CodeAddress, Address>, std::uint64_t>> sites(
      group.objects.begin(), group.objects.end());
  std::ranges::stable_sort(sites, std::greater(), [](const auto& each) { return each.second; });
  for (const auto& [site, count] : sites)
    why.sites.push_back(fmt::format("{} {} {}", grouped(count), describeClass(run, site.second),
                                    site.first == CodeAddress::Null
                                        ? "in the library"
                                        : "at " + describePlace(run, site.first)));
  const std::string function = displayName(run.program->locate(kind.outermost).function);
  why.mend =
      fmt::format("Put the work of {} into an @autoreleasepool.{}",
                  kind.outermost == CodeAddress::Null || function.empty() ? "the thread" : function,
                  kind.exits || kind.isMain ? "" : " In a loop, give each turn its own.");
  return why;
}

} // namespace

std::vector<PoollessSite> poollessSitesOf(const Run& run) {
  const Record& record = run.record;
  std::map<StackId, std::pair<CodeAddress, CodeAddress>> ends;
  std::map<std::tuple<ThreadId, CodeAddress, CodeAddress, Address>, PoollessSite> merged;
  for (const MissingPool& missing : record.missingPools) {
    const auto [known, isNew] = ends.try_emplace(missing.stack);
    if (isNew)
      if (const std::vector<Instruction> calls = callsOf(run, {missing.stack}); !calls.empty())
        known->second = {calls.front().address, run.program->startOf(calls.back().address)};
    const auto [call, outermost] = known->second;
    PoollessSite& site = merged[{missing.thread, call, outermost, missing.cls}];
    site = {missing.thread,
            call,
            outermost,
            missing.cls,
            site.pooled + missing.pooled,
            site.inSlot + missing.inSlot,
            missing.thread != ThreadId::Main &&
                !std::ranges::binary_search(record.liveThreads, missing.thread)};
  }
  std::vector<PoollessSite> sites;
  sites.reserve(merged.size());
  for (const auto& [key, site] : merged)
    sites.push_back(site);
  std::ranges::stable_sort(sites, {}, [](const PoollessSite& each) {
    return std::pair(each.thread, ~(each.pooled + each.inSlot));
  });
  return sites;
}

std::vector<PoollessThreads> explainMissingPools(const Run& run) {
  std::map<ThreadKind, ThreadsOfKind> groups;
  std::map<ThreadId, CodeAddress> starts;
  for (const PoollessSite& site : poollessSitesOf(run)) {
    if (site.thread == ThreadId::Main && !run.program->locate(site.call).written.empty())
      continue;
    // A thread goes by its heaviest site.
    const CodeAddress start = starts.try_emplace(site.thread, site.outermost).first->second;
    ThreadsOfKind& group = groups[{site.thread == ThreadId::Main, site.threadExits, start}];
    group.threads.insert(site.thread);
    group.objects[{site.call, site.cls}] += site.pooled + site.inSlot;
    group.pooled += site.pooled;
    group.inSlot += site.inSlot;
  }
  std::vector<PoollessThreads> all;
  all.reserve(groups.size());
  for (const auto& [kind, group] : groups)
    all.push_back(explainThreads(run, kind, group));
  return all;
}

} // namespace elision
