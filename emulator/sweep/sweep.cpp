// The program is read, linked and launched once. At the point where the launch would enter `main`,
// it forks workers instead, and only they go on: into one function after another, from that point.
#include "elision/emulator/sweep/sweep.h"

#include "elision/emulator/base/parallel.h"
#include "elision/emulator/explain/problem.h"
#include "elision/emulator/input/source/declarations.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/process/caller.h"
#include "elision/emulator/process/execute.h"
#include "elision/emulator/sweep/path_search.h"
#include "elision/emulator/sweep/workers.h"

#include <fmt/format.h>

namespace elision::sweep {
namespace {

constexpr std::size_t mostKeptHandshakes = 100'000;
/// One function in so many is in the sample (see warm_up.h).
constexpr std::size_t sampleSpacing = 8;
/// Fewer functions would not make up for the new forks.
constexpr std::size_t fewestToWarmUp = 64;

Attempt brokenOff(std::string explanation, const Route& route) {
  return {.explanation = std::move(explanation),
          .findings = {.missedGoals = route.goals, .endIsGuessed = true}};
}

class Sweep {
public:
  Sweep(std::vector<Unit> units, const SweepOptions& options)
      : options_(options), run_(options.run),
        workers_(options.jobs != 0 ? options.jobs : coreCount()) {
    run_.entry.clear();
    run_.caller = run_.caller.value_or(Caller::Arc);
    // An app has long made its first calls by the time that it calls most of its functions.
    run_.binding = run_.binding.value_or(Binding::Eager);
    run_.keep = mostKeptHandshakes;
    addCaller(units, run_);
    process_ = std::make_unique<Process>(std::move(units), run_);
    functions_ = listFunctions(process_->program(), process_->call(), options);
    for (const bool isSample : {true, false})
      for (std::size_t index = 0; index < functions_.size(); ++index)
        if ((index % sampleSpacing == 0) == isSample)
          order_.push_back(index);
  }

  SweepReport run() {
    for (Ending ending = execute(); !hasLaunched_; ending = execute())
      skipInitialiser(ending);
    return report();
  }

private:
  /// Only the original returns.
  Ending execute() {
    launch_ = launchSweep(*process_, plan_, [this] { return tryEveryFunction(); });
    try {
      Ending ending = launch_->execute();
      if (workers_.isWorker()) {
        Attempt attempt = summarise(*process_, *launch_, ending, launchHandshakes_);
        if (warmUp_)
          attempt.coldCode = warmUp_->coldCode();
        workers_.answer(encode(std::move(attempt)));
      }
      return ending;
    } catch (const std::exception& error) {
      if (workers_.isWorker())
        workers_.answer(encode(brokenOff(error.what(), plan_.route)));
      throw;
    }
  }

  void skipInitialiser(const Ending& ending) {
    const CodeAddress initialiser = process_->startUp().openInitialiser();
    const Run failed = launch_->result(ending);
    const std::string cause = ending.status == Status::Returned ? "it ended the program"
                              : ending.status == Status::Aborted
                                  ? explainProblem(failed, failed.record.problems.back())
                                  : explainInterruption(failed);
    if (!plan_.skippedInitialisers.insert(initialiser).second)
      throw InputError(failed.program->units().front().path, "the launch fails: " + cause);
    notes_.push_back(fmt::format("The initialiser {} was left out, since it did not return: {}",
                                 failed.program->nameAt(initialiser), cause));
    process_.reset();
    process_ = std::make_unique<Process>(*failed.program, run_);
  }

  /// Each try would have to read the declarations and the source lines anew.
  void readAhead() const {
    for (const Unit& unit : process_->program().units())
      if (unit.declarations)
        unit.declarations->read();
    std::set<std::size_t> read;
    for (const Image& image : process_->program().images())
      for (const LoadedSection& section : image.sections)
        if (section.isCode && section.range.size > 0 && read.insert(section.unit).second)
          process_->program().locate(CodeAddress(section.range.begin));
  }

  /// In a worker, this returns for each of its tries, with the entry. The original gets null.
  CodeAddress tryEveryFunction() {
    constexpr std::chrono::milliseconds patience{100};
    hasLaunched_ = true;
    launchHandshakes_ = process_->call().runtime().ledger().record().counters.handshakes;
    readAhead();
    warmUp_.emplace(*process_);
    while (
        started_ - searches_.size() < functions_.size() &&
        (!options_.progress || options_.progress(started_ - searches_.size(), functions_.size()))) {
      while (started_ < functions_.size() && workers_.hasRoom()) {
        const std::size_t index = order_[started_++];
        workers_.submit(index,
                        encode(searches_.emplace(index, functions_[index]).first->second.next()));
      }
      if (const std::optional<std::string> request = workers_.dispatch()) {
        Try next = decode<Try>(*request);
        plan_.route = std::move(next.route);
        return next.entry;
      }
      warmUpAfterSample();
      if (const std::optional<Workers::Answer> answer = workers_.wait(patience))
        learnFrom(*answer);
    }
    return CodeAddress::Null;
  }

  void learnFrom(const Workers::Answer& answer) {
    PathSearch& search = searches_.at(answer.job);
    Attempt attempt = answer.bytes
                          ? decode<Attempt>(*answer.bytes)
                          : brokenOff("the emulator itself failed on it", search.next().route);
    if (warmUp_)
      warmUp_->note(attempt.coldCode);
    if (search.learnFrom(attempt))
      workers_.submit(answer.job, encode(search.next()));
    else
      searches_.erase(answer.job);
  }

  void warmUpAfterSample() {
    if (!warmUp_ || started_ * sampleSpacing < functions_.size() + sampleSpacing)
      return;
    if (functions_.size() >= fewestToWarmUp) {
      warmUp_->finish();
      workers_.renew();
    }
    warmUp_.reset();
  }

  SweepReport report() {
    SweepReport report{process_->call().platform()};
    for (const Unit& unit : process_->program().units())
      if (unit.path != callerPath)
        report.files.push_back(unit.path);
    report.omitted = functions_.size() - started_ + searches_.size();
    report.notes = std::move(notes_);
    if (!options_.run.binding && isaOf(report.platform.target()).hasCallSequence &&
        !report.platform.has(since::eagerBinding))
      report.notes.emplace_back("Stubs were taken as bound. Under this release, the first call of "
                                "each accept in a process pools its object.");
    // An accept may also have run when another function called its own.
    std::set<std::pair<std::size_t, Address>> met;
    for (const ListedFunction& listed : functions_)
      for (const SiteTally& tally : listed.function.tallies)
        if (tally.isAtAccept)
          met.emplace(tally.file, tally.address);
    order_.resize(started_);
    std::ranges::sort(order_);
    for (const std::size_t index : order_) {
      if (searches_.contains(index))
        continue;
      SweptFunction& function =
          report.functions.emplace_back(std::move(functions_[index].function));
      const auto isMet = [&](Address accept) { return met.contains({function.file, accept}); };
      std::erase_if(function.unreached, isMet);
      std::erase_if(function.unchecked, isMet);
      std::ranges::stable_sort(function.tallies, {}, &SiteTally::address);
    }
    return report;
  }

  const SweepOptions& options_;
  RunOptions run_;
  Workers workers_;
  Plan plan_;
  std::unique_ptr<Launch> launch_;
  std::unique_ptr<Process> process_;
  std::vector<ListedFunction> functions_;
  /// Their indexes, with the sample first.
  std::vector<std::size_t> order_;
  std::vector<std::string> notes_;
  /// Those under way, by the index of their function.
  std::map<std::size_t, PathSearch> searches_;
  /// While the sample is tried.
  std::optional<WarmUp> warmUp_;
  std::uint64_t launchHandshakes_ = 0;
  std::size_t started_ = 0;
  bool hasLaunched_ = false;
};

} // namespace

Totals SweptFunction::totals() const {
  Totals totals;
  for (const SiteTally& tally : tallies)
    totals[tally.outcome] += tally.count;
  return totals;
}

Totals SweepReport::totals() const {
  Totals totals;
  for (const SweptFunction& function : functions)
    for (const SiteTally& tally : function.tallies)
      totals[tally.outcome] += tally.count;
  return totals;
}

SweepReport sweep(std::vector<Unit> units, const SweepOptions& options) {
  return refusingStops(units, [&] { return Sweep(std::move(units), options).run(); });
}

} // namespace elision::sweep
