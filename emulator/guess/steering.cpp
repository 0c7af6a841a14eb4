#include "elision/emulator/guess/steering.h"

#include "elision/emulator/guess/stand_ins.h"
#include "elision/emulator/isa/idioms.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace elision {
namespace {

/// A program that runs this long without a guess is left to itself.
constexpr std::uint64_t longestWatch = 1'000'000;
/// The line that `->` marks has run for certain, and so outweighs any number of accepts.
constexpr std::uint32_t worthOfCurrentLine = 1 << 24;

} // namespace

Steering::Steering(const Machine& machine, const GuessPolicy& policy, const Route& route)
    : machine_(machine), policy_(policy), route_(route), code_(machine.program, throws_),
      taint_(isaOf(machine.program.target()), machine.cpu, machine.call.memory()) {
  machine.executor.watch(Cpu::everywhere, [this](CodeAddress code) {
    if (layout::hostFunctions.contains(code))
      return;
    machine_.executor.noteInstruction(code);
    if (steps_ - lastGuess_ < longestWatch)
      step(code);
  });
}

void Steering::restart(CodeAddress entry) {
  function_ = code_.functionAround(entry);
  throws_.restart(function_);
  entry_ = entry;
  reentries_ = 0;
  latest_ = nullptr;
  frames_.clear();
  visits_.clear();
  forced_ = {};
  openCall_ = CodeAddress::Null;
  addressIsTainted_ = hostIsHandedGuess_ = hasStoodIn_ = false;
  steps_ = progress_ = lastGuess_ = guessedBranches_ = 0;
}

void Steering::forgetLaunch() {
  restart(CodeAddress::Null);
  graph_.clear();
  taint_.forgetStack();
}

void Steering::addGoal(CodeAddress code, std::uint32_t worth) {
  Node& node = graph_.at(code);
  pendingGoals_ += node.worth == 0 ? 1 : 0;
  node.worth = std::max(node.worth, worth);
}

void Steering::aim() {
  for (const CodeAddress goal : route_.goals)
    addGoal(goal, goal == route_.focus ? worthOfCurrentLine : 1);
  goals_.insert(route_.goals.begin(), route_.goals.end());
  if (route_.countsByHand && !route_.doubtsState)
    consistency_.emplace(machine_, taint_);
  taint_.markFloatArguments();
  if (route_.doubtsState)
    taint_.doubtState();
}

void Steering::aimWithinEntry(const std::function<std::vector<CodeAddress>()>& findGoals) {
  if (function_.size > 0)
    for (const CodeAddress goal : findGoals())
      if (function_.contains(goal))
        addGoal(goal, 1);
}

void Steering::aimAtBlocks() {
  std::vector<Node*> sides;
  graph_.search(graph_.at(entry_), [&](const Node& node) {
    if (node.successors.size() > 1)
      llvm::append_range(sides, node.successors);
    return FlowGraph::Next::Successors;
  });
  for (Node* side : sides)
    if (function_.contains(side->address) && graph_.distanceToExit(*side) != FlowGraph::never) {
      addGoal(side->address, 1);
      goals_.insert(side->address);
    }
}

bool Steering::entryCallsRuntime() {
  using enum KnownFunction::Role;
  return graph_.search(graph_.at(entry_), [&](Node& node) {
    const bool branches = node.flow == Flow::Call || node.flow == Flow::Jump;
    const auto role = branches ? code_.calleeOf(graph_.instructionOf(node)).role : Other;
    return role > Other && role <= SelectorStub ? FlowGraph::Next::Stop
                                                : FlowGraph::Next::Successors;
  }) != nullptr;
}

void Steering::aimAtText() {
  const Program& program = machine_.program;
  for (const LoadedSection& section : program.image().sections)
    for (const UnitLine& line : program.units()[section.unit].lines) {
      const Address code = section.range.begin + (line.offset - section.objectAddress);
      if (section.isCode && section.range.contains(code) && (line.accept || line.current)) {
        addGoal(CodeAddress(code, line.thumb), line.current ? worthOfCurrentLine : 1);
        goalsLieInText_ = true;
      }
    }
}

bool Steering::followsFromGuess() const {
  return guessedBranches_ > 0 || addressIsTainted_ || hostIsHandedGuess_;
}

void Steering::enterHost(bool isHandedGuess) {
  hostIsHandedGuess_ = isHandedGuess;
  if (consistency_)
    consistency_->noteHostCall();
}

void Steering::step(CodeAddress code) {
  Node& node = graph_.at(code);
  hostIsHandedGuess_ = false;
  const Node* const previous = std::exchange(latest_, &node);
  ++steps_;
  if (std::exchange(node.worth, 0) > 0) {
    --pendingGoals_;
    progress_ = steps_;
  }
  if (!node.effects || cutsRecursion(node, previous))
    return;
  if (guessedBranches_ > 0 && steps_ - progress_ > policy_.patience.beforeLimit)
    reachLimit("invented values kept it running");
  const Effects& effects = *node.effects;
  followCalls(node, previous);
  addressIsTainted_ = taint_.isInAddressOf(effects) || taint_.isIn(effects.through);
  if (route_.supposesThrows && throwsForGoals(node))
    return divertCall(node, throws_.throwAt(graph_.instructionOf(node)));
  if (route_.replacedCalls.contains(code))
    return replaceCall(node);
  shrinkSize(effects);
  if (consistency_)
    consistency_->apply(code, effects);
  taint_.apply(effects);
  if (node.flow != Flow::Jump)
    return;
  if (node.conditional && node.destination && effects.test->condition != Condition::Other &&
      (policy_.steersEveryBranch || taint_.isIn(effects.test->tested)))
    steerBranch(node);
  else if (!node.conditional && !node.destination && graph_.linked(node).isSwitch &&
           (addressIsTainted_ || guessedBranches_ > 0))
    steerSwitch(node);
}

/// What a callee returns after a guessed branch depends on that guess, even if it is a constant.
void Steering::followCalls(Node& node, const Node* previous) {
  if (!frames_.empty() && frames_.back().returnAddress == node.address) {
    // Nothing follows such a call but the next function, unless that was the callee.
    if (policy_.endsAtNextFunction && previous->next != node.address &&
        code_.placeOf(node.address) == CodeView::Place::Entry)
      fault("called a function that does not return");
    if (frames_.back().guessedBranches != guessedBranches_) {
      taint_.returnFromHost(true);
      if (consistency_)
        consistency_->noteOwnResult();
    }
    frames_.pop_back();
  }
  if (function_.contains(node.address)) {
    const bool leaves =
        node.flow == Flow::Jump && !node.conditional &&
        (node.destination ? !function_.contains(*node.destination) : !graph_.linked(node).isSwitch);
    openCall_ = node.flow == Flow::Call || leaves ? node.address : CodeAddress::Null;
  }
  if (node.flow == Flow::Call)
    frames_.push_back({node.next, machine_.call.stackPointer(), guessedBranches_});
}

void Steering::followLanding(const Landing& landing) {
  while (!frames_.empty() && frames_.back().stackPointer <= landing.frame.stackPointer)
    frames_.pop_back();
  // Which handler takes an exception depends on its type.
  const bool isGuessed = !throws_.handlers().empty();
  taint_.returnFromHost(isGuessed);
  if (isGuessed)
    taint_.mark(Unwinder::landedWords(landing.frame));
}

bool Steering::throwsForGoals(Node& call) {
  if (call.flow != Flow::Call || pendingGoals_ == 0)
    return false;
  const Instruction& instruction = graph_.instructionOf(call);
  const CodeAddress pad = throws_.landingPadOf(instruction);
  return pad != CodeAddress::Null && throws_.isWorthThrowing(instruction) &&
         goalsFrom(graph_.at(pad)).worth > 0;
}

/// A method that was to be swapped with one of the system's calls itself instead of that, and a
/// walk over invented objects finds no end. So a call too many of the entry stands in.
bool Steering::cutsRecursion(const Node& node, const Node* previous) {
  if (node.address != entry_ || previous == nullptr ||
      (previous->flow != Flow::Call && function_.contains(previous->address) &&
       previous->destination) ||
      ++reentries_ <= policy_.patience.reentries)
    return false;
  ++guessedBranches_;
  if (consistency_)
    consistency_->giveUp();
  machine_.cpu.jump(CodeAddress(machine_.call.guesses().function(machine_.program.nameAt(entry_))));
  return true;
}

void Steering::replaceCall(const Node& call) {
  const std::string_view name = call.destination ? machine_.program.nameAt(*call.destination) : "";
  divertCall(call,
             CodeAddress(machine_.call.guesses().function(name.empty() ? unknownFunction : name)));
}

void Steering::divertCall(const Node& call, CodeAddress callee) {
  const Convention& convention = isaOf(machine_.program.target()).convention;
  Cpu& cpu = machine_.cpu;
  if (call.flow == Flow::Call) {
    if (convention.link == Register::None)
      cpu.set(convention.stackPointer, cpu.get(convention.stackPointer) - convention.registerSize);
    machine_.call.setReturnAddress(call.next);
  }
  ++guessedBranches_;
  cpu.jump(callee);
}

/// An invented size of a variable on the stack would take the stack pointer out of the stack.
void Steering::shrinkSize(const Effects& effects) {
  constexpr std::uint64_t likelySize = 128, largestSize = 1 << 16;
  Cpu& cpu = machine_.cpu;
  for (const auto& [to, operation, from] : effects.assignments)
    if (operation == Operation::Subtract && to.kind == Operand::Kind::Register &&
        from[0].kind == Operand::Kind::Register && from[1].kind == Operand::Kind::Register &&
        from[1].size <= 8 && taint_.isIn(from[1]) &&
        layout::stack.contains(Address{cpu.get(from[0].reg)}) &&
        !layout::stack.contains(Address{cpu.get(from[1].reg)}) &&
        cpu.get(from[1].reg) > largestSize)
      cpu.set(from[1].reg, likelySize);
}

void Steering::steerBranch(Node& branch) {
  const Test& test = *branch.effects->test;
  const Idioms& idioms = idiomsOf(machine_.program.target());
  const Cpu& cpu = machine_.cpu;
  const bool isTaken =
      test.tested.kind == Operand::Kind::Flags
          ? idioms.holds(test.condition, cpu.get(idioms.flags))
          : ((cpu.get(test.tested.reg) & test.mask) == 0) == (test.condition == Condition::Equal);
  const CodeAddress otherWay = isTaken ? branch.next : *branch.destination;
  Node& natural = graph_.after(branch, isTaken ? *branch.destination : branch.next);
  ++guessedBranches_;
  lastGuess_ = steps_;
  if (const Choice choice = choose(branch, natural, graph_.after(branch, otherWay));
      choice.side != &natural)
    force(branch, otherWay, choice.motive);
}

void Steering::steerSwitch(Node& jump) {
  const Operand& through = jump.effects->through;
  const bool isKnown = through.kind == Operand::Kind::Register;
  const CodeAddress natural =
      isKnown ? machine_.program.codeAt(Address{machine_.cpu.get(through.reg)}) : CodeAddress::Null;
  const bool isCase = code_.functionAround(jump.address).contains(natural);
  if (!addressIsTainted_ && (isCase || !isKnown))
    return;
  ++guessedBranches_;
  lastGuess_ = steps_;
  const auto promise = [&](Node* side) {
    return std::pair(mayReachGoals(jump) ? goalsFrom(*side).worth : 0,
                     FlowGraph::never - graph_.distanceToExit(*side));
  };
  Node* const best = *std::ranges::max_element(jump.successors, {}, promise);
  if (!isCase || promise(best).first > promise(&graph_.at(natural)).first)
    force(jump, best->address, promise(best).first > 0 ? Motive::Goal : Motive::Return);
}

/// The goals of a text may lie in any of its functions.
Steering::Outlook Steering::goalsFrom(Node& start) {
  Outlook outlook;
  graph_.search(start, [&](const Node& node) {
    outlook.worth += node.worth;
    if (node.worth > 0)
      outlook.toGoal = std::min(outlook.toGoal, node.distance);
    return node.beyond != CodeAddress::Null && code_.isText(node.beyond)
               ? FlowGraph::Next::Both
               : FlowGraph::Next::Successors;
  });
  return outlook;
}

bool Steering::mayReachGoals(const Node& branch) const {
  return pendingGoals_ > 0 &&
         (goalsLieInText_ || policy_.steersEveryBranch || function_.contains(branch.address));
}

std::optional<Steering::Choice> Steering::chooseForGoals(const Visits& visits, Node& natural,
                                                         Node& other) {
  const Outlook here = goalsFrom(natural);
  const Outlook there = goalsFrom(other);
  if (here.worth == 0 && there.worth == 0)
    return std::nullopt;
  // In a loop, all lies ahead of both sides. So it does under setjmp, where calls may throw.
  const bool prefersOther = here.worth != there.worth                   ? there.worth > here.worth
                            : visits.count > 1 || route_.supposesThrows ? there.toGoal < here.toGoal
                                                                        : route_.isContrary;
  // A way that contradicts itself shows less, so it is left to a later try.
  if (consistency_ && !route_.isContrary && consistency_->isTestedTwice())
    return std::nullopt;
  return Choice{prefersOther ? &other : &natural, Motive::Goal};
}

Steering::Choice Steering::choose(const Node& branch, Node& natural, Node& other) {
  constexpr std::uint32_t mostVisitsInVain = 3, stubbornness = 50;
  const Patience& patience = policy_.patience;
  Visits& visits = visits_[&branch];
  ++visits.count;
  visits.inVain = std::exchange(visits.progress, progress_) == progress_ ? visits.inVain + 1 : 1;
  if (mayReachGoals(branch) && visits.inVain <= mostVisitsInVain)
    if (const std::optional<Choice> choice = chooseForGoals(visits, natural, other))
      return *choice;

  const std::uint32_t distance = graph_.distanceToExit(natural);
  const bool hurries = steps_ - progress_ > patience.beforeHurry;
  const bool mayLoop = visits.count > patience.turns;
  if ((distance != FlowGraph::never && !hurries && !mayLoop) ||
      graph_.distanceToExit(other) >= distance)
    return {&natural, Motive::Return};
  if (distance == FlowGraph::never || !graph_.leadsTo(natural, branch))
    return {distance == FlowGraph::never || hurries ? &other : &natural, Motive::Return};
  // A guess within a loop that the program counts for itself is no way out of that loop.
  const bool leavesLoop = hurries || visits.count > patience.turns * stubbornness ||
                          graph_.distanceToExit(natural, &branch) > distance ||
                          !graph_.leadsTo(other, branch);
  return {leavesLoop ? &other : &natural, Motive::Loop};
}

void Steering::force(const Node& branch, CodeAddress destination, Motive motive) {
  std::vector<CodeAddress>& branches = forced_[static_cast<std::size_t>(motive)];
  // A loop is known by its top.
  const CodeAddress place =
      motive == Motive::Loop ? std::min(branch.address, *branch.destination) : branch.address;
  if (!llvm::is_contained(branches, place))
    branches.push_back(place);
  if (consistency_ && branch.conditional)
    consistency_->force();
  else if (consistency_)
    consistency_->giveUp();
  machine_.cpu.jump(destination);
}

Findings Steering::findings() const {
  Findings findings{.wasForced =
                        route_.doubtsState || !route_.replacedCalls.empty() ||
                        !throws_.handlers().empty() ||
                        (consistency_ ? !consistency_->holds() : forced_ != decltype(forced_){}),
                    .endIsGuessed = route_.doubtsState || followsFromGuess() || hasStoodIn_ ||
                                    std::ranges::any_of(frames_, &Frame::isGuessed),
                    .openCall = openCall_,
                    .thrownTo = throws_.handlers()};
  for (const CodeAddress goal : goals_)
    if (const Node* node = graph_.find(goal); node == nullptr || node->worth > 0)
      findings.missedGoals.push_back(goal);
  return findings;
}

std::vector<std::string> Steering::notes() const {
  const auto place = [&](CodeAddress code) {
    const Location at = machine_.program.locate(code);
    return at.written.empty() ? fmt::format("{:#x}", bits(at.address))
                              : fmt::format("line {}", at.line);
  };
  constexpr std::string_view sentences[] = {
      "The branch at {}{} depends on an invented value, and was steered towards {}.",
      "The branch at {}{} depends on an invented value, and was steered towards a return.",
      "The loop at {}{} was cut short: its end depends on an invented value."};
  const bool hasCurrent = std::ranges::any_of(machine_.program.units(), [](const Unit& unit) {
    return std::ranges::any_of(unit.lines, &UnitLine::current);
  });
  std::vector<std::string> notes;
  for (const auto& [sentence, branches] : llvm::zip(sentences, forced_))
    if (!branches.empty())
      notes.push_back(fmt::format(
          fmt::runtime(sentence), place(branches.front()),
          branches.size() == 1 ? "" : fmt::format(", like {} more,", branches.size() - 1),
          hasCurrent ? "the accepts and the line that -> marks" : "the accepts"));
  if (policy_.reportsOmissions)
    for (const CodeAddress call : route_.replacedCalls)
      notes.push_back(fmt::format(
          "The callee at {} could not run on invented values, so it stood in.", place(call)));
  return notes;
}

} // namespace elision
