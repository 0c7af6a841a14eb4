#include "elision/emulator/explain/holders.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/base/prose.h"
#include "elision/emulator/explain/diagnosis.h"
#include "elision/emulator/explain/peak_study.h"
#include "elision/emulator/explain/phrases.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace elision {
namespace {

std::string describePoolHolder(const Run& run, const Holder& holder, CodeAddress birth) {
  const std::vector<CallStack>& stacks = run.record.profile.stacks;
  const CallStack& stack = stacks.at(static_cast<std::size_t>(holder.stack));
  const CodeAddress call = callSiteOf(run, stack);
  const CodeAddress code = call != CodeAddress::Null ? call : stack.offerSite;
  const Location pooled = run.program->locate(code);
  const Location made = run.program->locate(birth);
  const bool isSameLine = pooled.line != 0 && pooled.line == made.line && pooled.file == made.file;
  return code == CodeAddress::Null || isSameLine
             ? "only a pool"
             : "only a pool, through what is pooled at " + describePlace(run, code);
}

/// A reference that was seen nowhere is a leak if it is still there when the program has ended.
std::string describeUnseen(const Run& run, const Holder& holder) {
  if (holder.cls == Address::Null)
    return "the program, which has not freed them";
  const bool leaks = std::ranges::any_of(run.record.problems, [&](const Problem& problem) {
    return problem.kind == ProblemKind::Leak && problem.site == holder.site;
  });
  if (leaks)
    return "a reference that is never released";
  return run.status == Status::Returned ? "a local variable"
                                        : "a local variable, or a reference that is never released";
}

/// A compiler names a static local after its function, and may merge several variables.
std::string describeVariable(const std::string& symbol) {
  if (symbol.empty() || symbol.find("MergedGlobals") != std::string::npos)
    return "a global variable";
  const std::size_t dot = symbol.find('.');
  if (dot == std::string::npos || dot + 1 == symbol.size() || llvm::isDigit(symbol[dot + 1]))
    return "the variable " + displayName(symbol.substr(0, dot));
  const std::string function = symbol.substr(0, dot);
  return fmt::format("the static variable {} of {}", symbol.substr(dot + 1), displayName(function));
}

std::string describeRoot(const Run& run, const LivePart& part) {
  const Holder& holder = *part.holder;
  switch (holder.kind) {
  case Holder::Kind::Pool: return describePoolHolder(run, holder, part.site);
  case Holder::Kind::Variable: return describeVariable(holder.variable);
  case Holder::Kind::ThreadLocal: return "a thread-local variable";
  case Holder::Kind::Association: return "an association with a class or a constant";
  case Holder::Kind::System: return "the system";
  case Holder::Kind::Unseen: return describeUnseen(run, holder);
  case Holder::Kind::Cycle: break;
  }
  return "a retain cycle";
}

} // namespace

const Census* censusOf(const Run& run) {
  return run.study && run.study->census ? &*run.study->census : nullptr;
}

std::vector<LivePart> livePartsOf(const Census& census) {
  std::vector<CensusRow> rows = census.rows;
  std::ranges::stable_sort(rows, std::greater(), &CensusRow::bytes);
  std::map<std::tuple<CodeAddress, Address, bool>, LivePart> merged;
  for (const CensusRow& row : rows) {
    const Holder& holder = census.holders[row.holder];
    const bool isPooled = holder.kind == Holder::Kind::Pool;
    LivePart& part = merged
                         .try_emplace({row.site, row.cls, isPooled},
                                      LivePart{row.site, row.cls, isPooled, 0, 0, &holder})
                         .first->second;
    part.count += row.count;
    part.bytes += row.bytes;
  }
  std::vector<LivePart> parts;
  parts.reserve(merged.size());
  for (const auto& [key, part] : merged)
    parts.push_back(part);
  std::ranges::stable_sort(parts, std::greater(), &LivePart::bytes);
  return parts;
}

std::vector<LivePart> mainLivePartsOf(const Run& run, const Census& census) {
  constexpr std::size_t mostParts = 5;
  std::vector<LivePart> parts = livePartsOf(census);
  parts.resize(std::min(parts.size(), mostParts));
  while (parts.size() > 1 && 100 * parts.back().bytes < run.record.profile.peak.liveBytes)
    parts.pop_back();
  return parts;
}

std::string describeLivePart(const Run& run, const LivePart& part) {
  return fmt::format("{}, made {}",
                     part.cls == Address::Null
                         ? counted(part.count, "block") + " from malloc"
                         : grouped(part.count) + ' ' + describeClass(run, part.cls),
                     part.site == CodeAddress::Null ? "outside the program"
                                                    : "at " + describePlace(run, part.site));
}

std::string describeHolder(const Run& run, const LivePart& part) {
  const Holder& holder = *part.holder;
  std::string root = describeRoot(run, part);
  if (holder.cls == Address::Null || (holder.cls == part.cls && holder.site == part.site))
    return root;
  root += ", through the " + describeClass(run, holder.cls);
  return holder.site == CodeAddress::Null ? root
                                          : root + " made at " + describePlace(run, holder.site);
}

PeakVerdict verdictOnPeak(const Run& run, const Census& census) {
  constexpr std::uint64_t fewBytes = 4096;
  const std::uint64_t all = run.record.profile.peak.liveBytes;
  PeakVerdict verdict;
  for (const CensusRow& row : census.rows)
    if (census.holders[row.holder].kind == Holder::Kind::Pool)
      verdict.pooledBytes += row.bytes;
  verdict.poolIsCause = 2 * verdict.pooledBytes > all;
  if (all <= fewBytes)
    return verdict;
  const auto share = [&](std::uint64_t bytes) {
    return bytes == all ? fmt::format("all {} bytes", grouped(all))
                        : fmt::format("{} of the {} bytes", grouped(bytes), grouped(all));
  };
  verdict.sentence = verdict.poolIsCause
                         ? fmt::format("The pool is the cause: only a pool keeps {} alive.",
                                       share(verdict.pooledBytes))
                         : fmt::format("The pool is not the {}cause: the program itself holds {}.",
                                       10 * verdict.pooledBytes > all ? "main " : "",
                                       share(all - verdict.pooledBytes));
  return verdict;
}

} // namespace elision
