#include "elision/emulator/process/launches.h"

#include "elision/emulator/guess/known_names.h"
#include "elision/emulator/library/library.h"
#include "elision/emulator/library/uikit/application.h"
#include "elision/emulator/process/manual_methods.h"

namespace elision {
namespace {

/// A whole program. Nothing is invented, and the run ends when `main` returns.
class ProgramLaunch final : public Launch {
public:
  ProgramLaunch(Process& process, Plan& plan, Entry entry)
      : Launch(process, plan, std::move(entry), {}) {}

private:
  bool runsWholeProgram() const override { return true; }
};

/// One function. Its receiver and arguments are invented, and the run ends when it returns.
class FunctionLaunch : public Launch {
public:
  FunctionLaunch(Process& process, Plan& plan, Entry entry, const GuessPolicy& guessed)
      : Launch(process, plan, std::move(entry), guessed),
        owners_(methodOwners(program_, call_.classes())) {}

  /// Only text says where its accepts are, so nothing else has goals to steer towards.
  static GuessPolicy policy(const Program& program) {
    return {.area = InventedArea::Objects,
            .steers = std::ranges::any_of(program.units(), [](const Unit& unit) {
              return std::ranges::any_of(unit.lines, &UnitLine::accept);
            })};
  }

private:
  MethodOwner owner() override {
    const MethodOwner named = Launch::owner();
    return named.cls == nullptr && owners_.contains(entry_.address) ? owners_.at(entry_.address)
                                                                    : named;
  }

  /// As they were before any initialiser could swap methods.
  std::unordered_map<CodeAddress, MethodOwner> owners_;
};

/// A function that was pasted from a tool. All the memory that it uses is invented, and the run
/// also ends where it jumps out of the text.
class ListingLaunch : public FunctionLaunch {
public:
  static constexpr GuessPolicy policy{.area = InventedArea::All,
                                      .stackReach = 8192,
                                      .steers = true,
                                      .standInsKeepObjects = true,
                                      .endsAtUnknownJump = true};

  ListingLaunch(Process& process, Plan& plan, Entry entry)
      : FunctionLaunch(process, plan, std::move(entry), policy) {}
};

/// Lines that were cut out of a function. Their frame is invented too, and the run ends when
/// control leaves them.
class FragmentLaunch final : public ListingLaunch {
public:
  using ListingLaunch::ListingLaunch;

private:
  void watchEnds() override {
    guesses_.followFragment(entry_.fragment, returnAddress());
    watchEndsOfSections(entry_.fragment.end());
  }
  void makeFrame() override { makeInnerFrame(); }
  bool runsWholeFunction() const override { return false; }
};

/// One call site. All that came before the call is invented, no initialiser runs, and the run ends
/// with the accept.
class SiteLaunch final : public Launch {
public:
  SiteLaunch(Process& process, Plan& plan, const ReplayedSite& site)
      : Launch(process, plan, {site.call}, policy()), isHazard_(site.isHazard) {
    plan.route.goals = {site.acceptSite};
    if (site.replacesCallee)
      plan.route.replacedCalls = {site.call};
    const Address accept = process.importedFunction(site.accept);
    guesses_.assumeHandshake(site.call, site.acceptSite, accept);
    process.endAfter(accept);
  }

  Run result(const Ending& ending) override {
    Run run = Launch::result(ending);
    if (isHazard_ && run.record.totals[Outcome::Mismatched] == 0)
      run.notes.emplace_back("This site is a hazard, which these invented values do not show: with "
                             "other values, the accept gets another object than was offered.");
    return run;
  }

private:
  static GuessPolicy policy() {
    GuessPolicy policy = ListingLaunch::policy;
    policy.steersEveryBranch = true;
    policy.reportsOmissions = false;
    return policy;
  }

  void start() override { enter(); }
  void makeFrame() override { makeInnerFrame(); }
  void aim(Steering&) override {}
  bool runsWholeFunction() const override { return false; }

  bool isHazard_;
};

/// A function of a shipped binary. Its receiver's fields and whatever they lead to are invented
/// too, and what the initialisers did is left out of the result.
class ShippedFunctionLaunch : public FunctionLaunch {
public:
  static constexpr GuessPolicy policy{.area = InventedArea::WhereGuessesLead,
                                      .stackReach = 1024,
                                      .steers = true,
                                      .standInsKeepObjects = true,
                                      .standInsShareObjects = true,
                                      .endsAtUnknownReturn = true,
                                      .endsAtNextFunction = true};

  ShippedFunctionLaunch(Process& process, Plan& plan, Entry entry, GoalFinder findGoals,
                        const GuessPolicy& guessed = policy)
      : FunctionLaunch(process, plan, std::move(entry), guessed), findGoals_(std::move(findGoals)) {
  }

  /// If guesses made an initialiser or a callee fail, leaves that out.
  bool amendPlan(const Ending& ending) override {
    const Findings findings = guesses_.findings(ending);
    if (const CodeAddress open = process_.startUp().openInitialiser(); open != CodeAddress::Null)
      return findings.endIsGuessed && plan_.skippedInitialisers.insert(open).second;
    return plan_.route.replaceFailedCall(findings);
  }

protected:
  /// The question is about one function, and what the start-up has left behind is no leak of its.
  void initialise() {
    process_.runInitialisers(plan_.skippedInitialisers);
    guesses_.standIns().forgetUses();
    process_.forgetHandshakes();
    excuseObjectsSoFar();
  }

  std::vector<Register> furtherResults() const override {
    return {isaOf(program_.target()).convention.resultHigh};
  }

private:
  void excuseObjectsSoFar() {
    for (Object& object : call_.runtime().objects().all())
      object.traits.mayOutlive = true;
  }

  void start() override {
    initialise();
    enter();
  }

  ObjectRef makeReceiver(const MethodOwner& method) override {
    const ObjectRef receiver = Launch::makeReceiver(method);
    // What its constructors have made is no leak, even if the entry is one of them and runs again.
    excuseObjectsSoFar();
    Class& cls = *method.cls;
    // The library's own state stays empty. So does what an initialiser is to fill.
    const Class* base = &cls;
    while (base != nullptr && findLibraryClass(base->name) == nullptr)
      base = base->superclass;
    const std::uint32_t first = base != nullptr ? base->instanceSize : call_.memory().pointerSize();
    const bool staysEmpty =
        isInFamily(call_.classes().nameOf(method.selector), "init") || cls.instanceSize < first;
    guesses_.inventObject(receiver,
                          {addressOf(receiver) + first, staysEmpty ? 0 : cls.instanceSize - first},
                          call_.classes().overrides(cls, ".cxx_construct"));
    return receiver;
  }

  /// Code that was outlined from a function uses that function's frame.
  void makeFrame() override {
    Launch::makeFrame();
    inventFramePointer();
  }

  void aim(Steering& steering) override {
    steering.aimWithinEntry([this] { return findGoals_(program_, entry_.address); });
    steering.aimAtText();
  }

  GoalFinder findGoals_;
};

/// Every function of a binary, each as a shipped function after the one start-up. There are
/// thousands of runs to make, so a run ends early if guesses keep it going.
class SweepLaunch final : public ShippedFunctionLaunch {
public:
  SweepLaunch(Process& process, Plan& plan, std::function<CodeAddress()> chooseEntry)
      : ShippedFunctionLaunch(process, plan, {}, nullptr, impatientPolicy()),
        chooseEntry_(std::move(chooseEntry)) {
    // Of most functions, nobody knows whether they return anything.
    guesses_.standIns().expectNothingAt(returnAddress());
    guesses_.memory().supplyAhead();
  }

  /// A sweep has no use for the notes of each try.
  Run result(const Ending& ending) override { return process_.result(ending, {}); }
  std::string circumstancesOf(const Problem& problem) const override {
    return manual_ ? manual_->explain(problem) : "";
  }

private:
  static GuessPolicy impatientPolicy() {
    GuessPolicy impatient = policy;
    impatient.patience = {.turns = 2, .beforeHurry = 1'000, .beforeLimit = 20'000, .reentries = 1};
    impatient.reportsOmissions = false;
    return impatient;
  }

  void start() override {
    initialise();
    guesses_.steering()->forgetLaunch();
    entry_ = entryAt(program_, chooseEntry_());
    if (entry_.address == CodeAddress::Null)
      process_.executor().finish(true);
    else
      enter();
  }

  /// A shipped file may have thousands of functions that have nothing to do with objects.
  void aim(Steering& steering) override {
    const LoadedSection& section = *program_.imageAt(entry_.address).sectionAt(entry_.address);
    if (plan_.route.seeksEveryBlock &&
        (!isShipped(program_.units()[section.unit]) || steering.entryCallsRuntime()))
      steering.aimAtBlocks();
  }

  void prepareMethod(const MethodOwner& method, std::size_t receiverIndex) override {
    if (plan_.route.countsByHand)
      manual_.emplace(call_, guesses_, entry_.address, method, receiverIndex);
  }

  bool excusesResult() const override { return !manual_ || !manual_->knowsResult(); }
  std::vector<Register> furtherResults() const override {
    return excusesResult() ? ShippedFunctionLaunch::furtherResults() : std::vector<Register>();
  }

  Ending exitThread(const Ending& ending, ObjectRef result) override {
    if (!manual_ || ending.left || guesses_.wasForced())
      return Launch::exitThread(ending, result);
    Ending last = process_.runHostFunction("the method's caller", [this, result](Call&) {
      process_.executor().forgetSite();
      // If `dealloc` calls the method, that is no recursion.
      guesses_.steering()->restart(CodeAddress::Null);
      manual_->finish(result);
      process_.executor().finish(false);
    });
    if (last.status == Status::Returned && !last.left)
      last = Launch::exitThread(ending, result);
    // The method itself has returned, whether or not `dealloc` can run on invented values.
    const bool isBlamed = last.status == Status::Aborted && !guesses_.findings(last).endIsGuessed;
    return last.status == Status::Returned || isBlamed ? last : Ending{.left = true};
  }

  std::function<CodeAddress()> chooseEntry_;
  std::optional<ManualMethod> manual_;
};

} // namespace

std::unique_ptr<Launch> launchEntry(Process& process, Plan& plan, const GoalFinder& findGoals) {
  const Program& program = process.program();
  Classes& classes = process.call().classes();
  const std::string& wanted = process.options().entry;
  Entry entry = findEntry(program, classes, wanted);
  // Source that has a view controller and no main is an app.
  if (wanted.empty() && !entry.isMain() && program.units().front().origin == Origin::Source &&
      initialViewController(classes) != nullptr)
    entry = {CodeAddress(process.call().addFunction(
                 "UIApplicationMain", [](Call& call) { runApplication(call, nullptr); })),
             "main"};

  if (entry.fragment.size > 0)
    return std::make_unique<FragmentLaunch>(process, plan, entry);
  if (hasListing(program))
    return std::make_unique<ListingLaunch>(process, plan, entry);
  if (entry.isMain())
    return std::make_unique<ProgramLaunch>(process, plan, entry);
  const LoadedSection* section = program.imageAt(entry.address).sectionAt(entry.address);
  if (isShipped(program.units()[section != nullptr ? section->unit : 0]))
    return std::make_unique<ShippedFunctionLaunch>(process, plan, entry, findGoals);
  return std::make_unique<FunctionLaunch>(process, plan, entry, FunctionLaunch::policy(program));
}

std::unique_ptr<Launch> launchSite(Process& process, Plan& plan, const ReplayedSite& site) {
  return std::make_unique<SiteLaunch>(process, plan, site);
}

std::unique_ptr<Launch> launchSweep(Process& process, Plan& plan,
                                    std::function<CodeAddress()> chooseEntry) {
  return std::make_unique<SweepLaunch>(process, plan, std::move(chooseEntry));
}

} // namespace elision
