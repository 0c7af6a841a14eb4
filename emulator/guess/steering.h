// Decides the branches that depend on an invented value, and never any other.
//
// Such a value could have been anything, so either side is a way that the program may take. The
// choice serves the question: the side with more of the goals ahead of it, which are accepts that
// have not run; else a side from which the function returns; else what the value says. An invented
// word is far too large as a count, so a loop that hangs on one is left after some turns.
#pragma once

#include "elision/emulator/code/flow_graph.h"
#include "elision/emulator/guess/consistency.h"
#include "elision/emulator/guess/machine.h"
#include "elision/emulator/guess/policy.h"
#include "elision/emulator/guess/route.h"
#include "elision/emulator/guess/supposed_throws.h"
#include "elision/emulator/guess/taint.h"
#include "elision/emulator/machine/program_code.h"

namespace elision {

class Steering {
public:
  /// Starts to watch every instruction. The policy and the route must outlive it.
  Steering(const Machine& machine, const GuessPolicy& policy, const Route& route);
  Steering(const Steering&) = delete;

  /// At the entry of the program, or of an initialiser: forgets what went before.
  void restart(CodeAddress entry);
  /// Takes the goals of the route.
  void aim();
  /// Adds those of the goals that lie in the entry's function. It asks only if there is one.
  void aimWithinEntry(const std::function<std::vector<CodeAddress>()>& findGoals);
  /// Adds both sides of each branch of the entry, unless one cannot return.
  void aimAtBlocks();
  /// Whether the entry itself may send a message, or count a reference.
  bool entryCallsRuntime();
  /// Adds the accepts and the `->` of every text.
  void aimAtText();

  Taint& taint() { return taint_; }
  /// Forgets the ways that the initialisers took, and what they left on the stack.
  void forgetLaunch();
  /// Whether what is under way follows from a guess: the way here, the address that the instruction
  /// uses, or the arguments of the host function.
  bool followsFromGuess() const;
  /// A host function is under way, and whether it was handed anything tainted.
  void enterHost(bool isHandedGuess);

  /// A stand-in leaves undone what the real function would have done.
  void noteStandIn() { hasStoodIn_ = true; }

  /// The message under way goes to an invented receiver. A real one might have another method for
  /// it.
  void noteGuessedCallee() {
    if (!frames_.empty())
      frames_.back().isGuessed = true;
  }

  /// An exception is about to land.
  void followLanding(const Landing& landing);

  /// False if every way through the entry ends in a trap or a throw, or has no end.
  bool entryCanReturn() { return graph_.distanceToExit(graph_.at(entry_)) != FlowGraph::never; }
  Findings findings() const;
  /// What the report says of it.
  std::vector<std::string> notes() const;

private:
  using Node = FlowGraph::Node;

  class SteeredCode final : public ProgramCode {
  public:
    SteeredCode(const Program& program, const SupposedThrows& throws)
        : ProgramCode(program), throws_(throws) {}
    CodeAddress landingPadOf(const Instruction& call) const override {
      return throws_.landingPadOf(call);
    }

  private:
    const SupposedThrows& throws_;
  };

  enum class Motive : std::uint8_t { Goal, Return, Loop };
  struct Choice {
    Node* side;
    Motive motive;
  };
  /// What lies ahead of an instruction. The distance is in instructions.
  struct Outlook {
    std::uint64_t worth = 0;
    std::uint32_t toGoal = FlowGraph::never;
  };
  struct Visits {
    std::uint32_t count = 0;
    /// Since a goal was last reached, which was when `progress_` had that value.
    std::uint32_t inVain = 0;
    std::uint64_t progress = 0;
  };
  struct Frame {
    CodeAddress returnAddress;
    Address stackPointer;
    std::uint64_t guessedBranches;
    bool isGuessed = false;
  };

  void step(CodeAddress code);
  void followCalls(Node& node, const Node* previous);
  bool cutsRecursion(const Node& node, const Node* previous);
  bool throwsForGoals(Node& call);
  void replaceCall(const Node& call);
  void divertCall(const Node& call, CodeAddress callee);
  void shrinkSize(const Effects& effects);
  void steerBranch(Node& branch);
  void steerSwitch(Node& jump);
  Choice choose(const Node& branch, Node& natural, Node& other);
  std::optional<Choice> chooseForGoals(const Visits& visits, Node& natural, Node& other);
  Outlook goalsFrom(Node& start);
  bool mayReachGoals(const Node& branch) const;
  void force(const Node& branch, CodeAddress destination, Motive motive);
  void addGoal(CodeAddress code, std::uint32_t worth);

  Machine machine_;
  const GuessPolicy& policy_;
  const Route& route_;
  SupposedThrows throws_{machine_, route_};
  SteeredCode code_;
  FlowGraph graph_{code_};
  Taint taint_;
  /// Only for an entry that counts by hand.
  std::optional<Consistency> consistency_;

  AddressRange function_;
  /// Those that the findings tell of.
  std::set<CodeAddress> goals_;
  bool goalsLieInText_ = false;
  std::size_t pendingGoals_ = 0;
  std::vector<Frame> frames_;
  const Node* latest_ = nullptr;
  CodeAddress entry_{};
  unsigned reentries_ = 0;
  CodeAddress openCall_{};
  bool addressIsTainted_ = false;
  bool hostIsHandedGuess_ = false;
  bool hasStoodIn_ = false;

  /// Instructions so far, and when a goal was last reached or a branch last guessed.
  std::uint64_t steps_ = 0;
  std::uint64_t progress_ = 0;
  std::uint64_t lastGuess_ = 0;
  std::uint64_t guessedBranches_ = 0;
  std::unordered_map<const Node*, Visits> visits_;
  /// The branches that were forced, by motive, in order.
  std::array<std::vector<CodeAddress>, 3> forced_;
};

} // namespace elision
