#include "elision/emulator/sweep/attempt.h"

#include "elision/emulator/explain/diagnosis.h"
#include "elision/emulator/explain/problem.h"
#include "elision/emulator/process/caller.h"
#include "elision/emulator/process/launch.h"

namespace elision::sweep {
namespace {

/// One description of a value serves both ways.
class Serialiser {
public:
  explicit Serialiser(std::string& output) : output_(&output) {}
  explicit Serialiser(std::string_view input) : input_(input) {}

  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

private:
  template <class Value>
  void one(Value& value) {
    if constexpr (std::is_same_v<Value, Attempt>) {
      Findings& findings = value.findings;
      (*this)(value.status, value.explanation, value.site, value.isUnsupported, value.tallies,
              value.problems, value.guessedProblems, findings.missedGoals, findings.wasForced,
              findings.endIsGuessed, findings.neverReturns, findings.openCall, findings.thrownTo,
              value.coldCode.blocks, value.coldCode.instructions);
    } else if constexpr (std::is_same_v<Value, Try>) {
      Route& route = value.route;
      std::vector<CodeAddress> replaced(route.replacedCalls.begin(), route.replacedCalls.end());
      (*this)(value.entry, route.goals, route.focus, route.seeksEveryBlock, route.countsByHand,
              route.isContrary, route.doubtsState, replaced, route.supposesThrows,
              route.spentHandlers);
      route.replacedCalls.insert(replaced.begin(), replaced.end());
    } else if constexpr (std::is_same_v<Value, Failure>) {
      (*this)(value.kind, value.explanation, value.site);
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      if (output_ != nullptr)
        output_->append(reinterpret_cast<const char*>(&value), sizeof value);
      else
        input_.remove_prefix(input_.copy(reinterpret_cast<char*>(&value), sizeof value));
    } else {
      std::size_t size = value.size();
      one(size);
      value.resize(size);
      for (auto& each : value)
        one(each);
    }
  }

  std::string* output_ = nullptr;
  std::string_view input_;
};

/// Nothing for code that is not the user's.
std::optional<std::size_t> fileOf(const Program& program, CodeAddress code) {
  const LoadedSection* section = program.imageAt(code).sectionAt(code);
  if (section == nullptr || program.units()[section->unit].path == callerPath)
    return std::nullopt;
  return section->unit;
}

void addToTallies(std::vector<SiteTally>& tallies, const Process& process,
                  const Handshake& handshake) {
  const Program& program = process.program();
  const bool isAtAccept = handshake.accept && fileOf(program, handshake.acceptSite);
  const CodeAddress site = isAtAccept ? handshake.acceptSite : handshake.offerSite;
  SiteTally tally{addressInFile(program, site), fileOf(program, site).value_or(0), isAtAccept,
                  handshake.outcome, handshake.reason};
  if (const auto file = fileOf(program, handshake.offerSite);
      file && handshake.reason == Reason::OfferNotTailCalled && !isOfferedInside(handshake)) {
    tally.calledOffer = addressInFile(program, handshake.offerSite);
    tally.calledOfferFile = *file;
  }
  tally.isOwedAccept =
      process.options().caller == Caller::Arc || fileOf(program, handshake.offerReturn);
  auto known =
      std::ranges::find_if(tallies, [&](const SiteTally& other) { return tally.isLike(other); });
  if (known == tallies.end())
    known = tallies.insert(known, tally);
  ++known->count;
}

} // namespace

Attempt summarise(Process& process, Launch& launch, const Ending& ending,
                  std::uint64_t launchHandshakes) {
  Attempt attempt{.status = ending.status, .findings = process.guesses().findings(ending)};
  // Mostly there is nothing to explain, and then it is cheaper to leave the process as it is.
  const Record& record = process.call().runtime().ledger().record();
  const auto own = std::span(record.handshakes)
                       .subspan(std::min<std::size_t>(launchHandshakes, record.handshakes.size()));
  if (ending.status == Status::Returned && !ending.left && record.problems.empty() &&
      std::ranges::all_of(own, [](const Handshake& each) {
        return each.outcome == Outcome::Elided || each.outcome == Outcome::Skipped;
      })) {
    for (const Handshake& handshake : own)
      addToTallies(attempt.tallies, process, handshake);
    return attempt;
  }
  Run run = launch.result(ending);
  std::vector<Handshake>& handshakes = run.record.handshakes;
  handshakes.erase(handshakes.begin(),
                   handshakes.begin() +
                       static_cast<std::ptrdiff_t>(std::min(launchHandshakes, handshakes.size())));
  run.record.tallies.clear();
  diagnose(run);
  // A try that broke off may have left an offer that its function was about to accept.
  const bool hasEnded = ending.status == Status::Returned && !ending.left;
  for (const Handshake& handshake : handshakes)
    if (hasEnded || handshake.accept ||
        (handshake.outcome == Outcome::Pooled && &handshake != &handshakes.back()))
      addToTallies(attempt.tallies, process, handshake);
  for (const Problem& problem : run.record.problems) {
    const Failure failure{std::string(name(problem.kind)),
                          explainProblem(run, problem) + launch.circumstancesOf(problem),
                          problem.site};
    (process.guesses().isGuessed(problem) ? attempt.guessedProblems : attempt.problems)
        .push_back(failure);
    if (ending.status == Status::Aborted)
      attempt.explanation = failure.explanation;
  }
  if (ending.status == Status::Fault || ending.status == Status::Limit)
    attempt.explanation = explainInterruption(run);
  attempt.site = ending.site;
  attempt.isUnsupported = ending.isUnsupported;
  return attempt;
}

template <class Value>
std::string encode(Value value) {
  std::string bytes;
  Serialiser{bytes}(value);
  return bytes;
}

template <class Value>
Value decode(std::string_view bytes) {
  Value value;
  Serialiser{bytes}(value);
  return value;
}

template std::string encode(Try);
template std::string encode(Attempt);
template Try decode(std::string_view);
template Attempt decode(std::string_view);

} // namespace elision::sweep
