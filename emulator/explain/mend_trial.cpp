#include "elision/emulator/explain/mend_trial.h"

#include "elision/emulator/base/prose.h"
#include "elision/emulator/explain/loop.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/emulator/explain/problem.h"
#include "elision/emulator/explain/turns.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace elision {
namespace {

/// An optimiser that inlines a loop makes copies of it, and a pool in the source is in all of them.
std::vector<Mend> withCopiesOfLoop(const Run& run, std::span<const Mend> mends) {
  const Program& program = *run.program;
  std::vector<Mend> all(mends.begin(), mends.end());
  const Location at = program.locate(mends.front().code);
  if (mends.front().kind != Mend::Kind::LoopPool || at.line == 0)
    return all;
  std::set<CodeAddress> seen;
  for (const PoolShare& share : run.record.profile.shares)
    for (const CodeAddress back : stackOf(run, share).returns) {
      const std::optional<Instruction> call =
          seen.insert(back).second ? program.before(back) : std::nullopt;
      if (!call || std::ranges::find(all, call->address, &Mend::code) != all.end())
        continue;
      if (const Location other = program.locate(call->address);
          other.line != at.line || other.file != at.file)
        continue;
      if (const std::optional<CodeAddress> loop = findLoop(program, *call, share.push);
          loop && mends.front().place.ends_with(describeLoop(run, headOfLoop(program, *loop))))
        all.push_back({Mend::Kind::LoopPool, call->address, share.push});
    }
  return all;
}

/// Null if the first run had each of them too.
const Problem* newProblemOf(const Run& first, const Run& second) {
  std::set<std::pair<ProblemKind, CodeAddress>> known;
  for (const Problem& problem : first.record.problems)
    known.emplace(problem.kind, problem.site);
  // A run that was cut off has not been searched for leaks.
  const auto found = std::ranges::find_if(second.record.problems, [&](const Problem& problem) {
    return !known.contains({problem.kind, problem.site}) &&
           (problem.kind != ProblemKind::Leak || first.status == Status::Returned);
  });
  return found != second.record.problems.end() ? &*found : nullptr;
}

std::string describeHarm(const Run& second, const Mend& mend, const Problem* problem) {
  const bool isRepair = mend.kind == Mend::Kind::Repair;
  const std::string change = isRepair ? "With this site repaired" : "With a pool in " + mend.place;
  if (problem == nullptr)
    return fmt::format("Find out first what the program needs the pool to keep. {}, it stops at {}",
                       change, explainInterruption(second));
  if (problem->kind != ProblemKind::UseAfterFree || problem->site == CodeAddress::Null)
    return fmt::format("Mend the {} first that the pool now hides. {}: {}", name(problem->kind),
                       change, explainProblem(second, *problem));
  const auto birth = std::ranges::find(problem->history, EventKind::Allocated, &Event::kind);
  const std::string object =
      problem->cls == Address::Null ? "memory" : describeClass(second, problem->cls);
  return fmt::format(
      "First keep the {}{} alive: only the pool does now. {}, it is freed before {} uses it. {}",
      object,
      birth != problem->history.end() ? " that is made at " + describePlace(second, birth->site)
                                      : "",
      change, describeInstruction(second, problem->site),
      isRepair ? "Give it a strong reference that lasts until then."
               : "Give it a strong reference that outlives the turn, and fill an out-parameter "
                 "from that reference only afterwards.");
}

/// Objects that are freed sooner leave other addresses to later ones.
std::string withoutAddresses(llvm::StringRef line) {
  std::string masked;
  while (!line.empty()) {
    const auto [before, after] = line.split("0x");
    masked += before;
    line = after.drop_while(llvm::isHexDigit);
  }
  return masked;
}

/// The order does not count, for dealloc methods run sooner.
std::optional<std::string> otherOutputOf(const Run& first, const Run& second) {
  if (first.log == second.log)
    return std::nullopt;
  std::map<std::string, std::int64_t> surplus;
  for (const std::string& line : first.log)
    --surplus[withoutAddresses(line)];
  for (const std::string& line : second.log)
    ++surplus[withoutAddresses(line)];
  for (const Run* run : {&second, &first})
    for (const std::string& line : run->log)
      if (const std::int64_t more = surplus[withoutAddresses(line)];
          run == &second ? more > 0 : more < 0)
        return fmt::format("{} \"{}\"", run == &second ? "logs" : "no longer logs",
                           llvm::StringRef(line).take_front(200).split('\n').first.str());
  return std::nullopt;
}

} // namespace

MendTrial tryMend(const Run& run, const Repeat& repeat, std::span<const Mend> mends) {
  if (run.status != Status::Returned && run.status != Status::Limit)
    return {"the program crashes as it is"};
  TurnPoints points;
  Repair repair;
  std::string obstacle;
  for (const Mend& mend : withCopiesOfLoop(run, mends)) {
    if (mend.kind == Mend::Kind::Repair)
      repair.sites.insert(mend.code);
    else if (obstacle.empty())
      obstacle = mend.kind == Mend::Kind::LoopPool
                     ? addTurnsOfLoop(run, mend.code, mend.push, points)
                     : addTurnsOfFunction(run, mend.code, points);
  }
  if (!obstacle.empty())
    return {obstacle};

  // A pool makes the block at the start of each turn count twice.
  constexpr std::uint64_t slack = 1'000'000, instructionsPerVisit = 20;
  const bool isWhole = run.status == Status::Returned;
  const std::uint64_t instructions = run.cost.instructions;
  const std::uint64_t mostInstructions = isWhole ? 2 * instructions + slack : instructions;
  const std::uint64_t mostVisits =
      slack + instructions / instructionsPerVisit + 4 * run.record.counters.handshakes;
  const Run second = repeat(
      [&](Process& process) {
        repair.handedOver.clear();
        if (points.empty())
          process.call().runtime().assumeRepaired(repair);
        else
          poolEachTurn(process, points, mostVisits, obstacle);
      },
      [&](const Progress& done) { return done.instructions <= mostInstructions; });
  if (!obstacle.empty())
    return {obstacle};
  if (second.status == Status::Returned && !repair.handedOver.empty())
    return {"no accept follows some of the site's offers"};
  if (second.status == Status::Limit && (isWhole || 2 * second.cost.instructions < instructions))
    return {"the second run did not end"};

  MendTrial trial{.status = second.status, .peak = second.record.profile.peak};
  for (const Problem& problem : second.record.problems)
    if (!llvm::is_contained(trial.problems, problem.kind))
      trial.problems.push_back(problem.kind);
  if (const Problem* problem = newProblemOf(run, second);
      problem != nullptr || second.status == Status::Fault)
    trial.harm = describeHarm(second, mends.front(), problem);
  else if (isWhole)
    trial.otherOutput = otherOutputOf(run, second);
  return trial;
}

std::string describeTrial(const Run& run, const MendTrial& trial) {
  if (!trial.obstacle.empty())
    return fmt::format("This mend could not be tried: {}.", trial.obstacle);
  if (!trial.harm.empty())
    return "";
  const Level& before = run.record.profile.peak;
  std::string text = fmt::format(
      "With this mend, the peak goes from {} to {} pool entries, and from {} to {} bytes",
      grouped(before.poolEntries), grouped(trial.peak.poolEntries), grouped(before.liveBytes),
      grouped(trial.peak.liveBytes));
  text += trial.status == Status::Limit ? ", as far as the first run went." : ".";
  if (!trial.otherOutput)
    return text + " No new memory problem appears.";
  return fmt::format("{} But the program then {}, so see whether a weak reference needs the object "
                     "for longer.",
                     text, *trial.otherOutput);
}

} // namespace elision
