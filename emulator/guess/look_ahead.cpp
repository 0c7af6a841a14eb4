// Follows the result through registers and stack slots, along both ways of each branch, for a few
// instructions.
#include "elision/emulator/guess/look_ahead.h"

#include "elision/emulator/code/value_flow.h"
#include "elision/emulator/guess/known_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <deque>
#include <utility>

namespace elision {
namespace {

constexpr int farthestLook = 96;

/// Where control can be next, in this function or after a jump to another. The cases of a switch
/// are too far to look.
std::vector<CodeAddress> waysOn(FlowGraph& graph, FlowGraph::Node& node) {
  std::vector<CodeAddress> ways;
  if (node.flow == Flow::Jump && !node.destination && !node.conditional)
    return ways;
  for (const FlowGraph::Node* next : llvm::reverse(graph.linked(node).successors))
    if (next->hasCode())
      ways.push_back(next->address);
  if (node.flow != Flow::Call && node.beyond != CodeAddress::Null)
    ways.push_back(node.beyond);
  return ways;
}

class UseFinder {
public:
  UseFinder(const Machine& machine, FlowGraph& graph, CodeAddress returnAddress)
      : machine_(machine), program_(machine.program), graph_(graph), isa_(isaOf(program_.target())),
        result_(
            ways_.emplace_back(Way{returnAddress, ValueFlow(program_.target())}).values.result()) {}

  /// An accept, a retain or an offer ends the search.
  FoundUse find() {
    for (int seen = 0; seen < farthestLook && !ways_.empty(); ++seen) {
      Way way = std::move(ways_.front());
      ways_.pop_front();
      if (const ResultUse use = advance(way); use != ResultUse::Other)
        return {use};
    }
    return found_;
  }

private:
  struct Way {
    CodeAddress next;
    ValueFlow values;
    /// No other call lies between the return and here.
    bool isDirect = true;
    /// Where to go on when the helper that this way has entered returns.
    CodeAddress helperReturn{};
  };

  /// The name of what a call or jump leads to. Empty for the program's own code.
  std::string_view importOf(const Instruction& branch, ValueFlow& values) {
    if (const std::optional<CodeAddress> callee = branch.destination) {
      const Image& image = program_.imageAt(*callee);
      const bool isImport = image.sectionAt(*callee) == nullptr || image.stubs.contains(*callee);
      return isImport ? program_.nameAt(*callee) : "";
    }
    Memory& memory = machine_.call.memory();
    if (const std::optional<Address> pointer = values.pointerOf(branch);
        pointer && memory.find(*pointer, memory.pointerSize()))
      return program_.nameAt(program_.codeAt(memory.pointer(*pointer)));
    // A compiler keeps a function that it calls often in a register.
    const Operand& through = branch.effects->through;
    if (through.kind == Operand::Kind::Register &&
        values.in(through.reg) == ValueFlow::firstValueOf(through.reg))
      return program_.nameAt(program_.codeAt(Address{machine_.cpu.get(through.reg)}));
    return "";
  }

  ResultUse useBy(llvm::StringRef function, const Instruction& branch, Way& way) const {
    const KnownFunction known = knownFunction(function);
    if (known.role == KnownFunction::Role::Accept &&
        (way.isDirect || way.values.argumentOf(branch) == result_))
      return ResultUse::Accepted;
    if (known.role == KnownFunction::Role::RegisterEntry) {
      std::size_t number = 0;
      if (function.rsplit('x').second.getAsInteger(10, number) || number >= isa_.general.size() ||
          way.values.in(isa_.general[number]) != result_)
        return ResultUse::Other;
      return known.use == KnownFunction::Use::Retains ? ResultUse::Retained : ResultUse::Released;
    }
    if (way.values.argumentOf(branch) != result_)
      return ResultUse::Other;
    if (known.use != KnownFunction::Use::Other)
      return known.use == KnownFunction::Use::Retains ? ResultUse::Retained : ResultUse::Offered;
    if (function == "objc_msgSend$release" || (isNamedToRelease(function) && !isSwift(function)))
      return ResultUse::Released;
    return known.role == KnownFunction::Role::MessageSend ||
                   known.role == KnownFunction::Role::SelectorStub
               ? ResultUse::Messaged
               : ResultUse::Other;
  }

  ResultUse advance(Way& way) {
    if (!way.isDirect && !way.values.holds(result_))
      return ResultUse::Other;
    FlowGraph::Node& node = graph_.at(way.next);
    if (node.flow == Flow::Trap || layout::hostFunctions.contains(way.next))
      return ResultUse::Other;
    const Instruction& instruction = graph_.instructionOf(node);
    const bool branches = node.flow != Flow::Next && node.destination != node.next;
    const std::string_view function = branches ? importOf(instruction, way.values) : "";
    const ResultUse use = branches ? useBy(function, instruction, way) : ResultUse::Other;
    if (use <= ResultUse::Offered)
      return use;
    found_.use = std::min(found_.use, use);
    found_.isReturned =
        found_.isReturned || (node.flow == Flow::Return && way.helperReturn == CodeAddress::Null &&
                              way.values.result() == result_);
    const auto goOn = [&](CodeAddress next) { ways_.emplace_back(way).next = next; };
    if (!branches) {
      way.values.step(instruction);
    } else if (node.flow == Flow::Call && node.destination && function.empty() && way.isDirect &&
               way.helperReturn == CodeAddress::Null) {
      way.helperReturn = node.next;
      way.values.follow(instruction);
      goOn(*node.destination);
      return ResultUse::Other;
    } else if (node.flow == Flow::Call) {
      way.isDirect = false;
      way.values.step(instruction);
    }
    const std::vector<CodeAddress> onwards = waysOn(graph_, node);
    if (!branches && onwards.size() == 1) {
      ways_.emplace_back(std::move(way)).next = onwards.front();
      return ResultUse::Other;
    }
    for (const CodeAddress next : onwards)
      if (function.empty() || next == node.next)
        goOn(next);
    if (node.flow == Flow::Return && way.helperReturn != CodeAddress::Null) {
      way.values.follow(instruction);
      // One that has a result of its own was a callee, and no helper.
      way.isDirect = way.isDirect && way.values.holds(result_);
      goOn(std::exchange(way.helperReturn, CodeAddress::Null));
    }
    return ResultUse::Other;
  }

  Machine machine_;
  const Program& program_;
  FlowGraph& graph_;
  const Isa& isa_;
  std::deque<Way> ways_;
  ValueFlow::Value result_;
  FoundUse found_;
};

/// Whether the function around `code` calls a function with such a name.
bool hasCall(const Program& program, CodeAddress code,
             llvm::function_ref<bool(std::string_view)> isWanted) {
  constexpr std::size_t mostInstructions = 4096;
  return code != CodeAddress::Null &&
         std::ranges::any_of(
             program.functionAround(code, mostInstructions), [&](const Instruction& each) {
               return each.destination && isWanted(program.nameAt(*each.destination));
             });
}

/// Whether it is a runtime function that takes no argument.
bool takesNothing(const Program& program, const FlowGraph::Node& call) {
  constexpr std::string_view functions[] = {"elision_new", "objc_autoreleasePoolPush",
                                            "_objc_autoreleasePoolPrint"};
  return call.destination && llvm::is_contained(functions, program.nameAt(*call.destination));
}

Reading findReading(const Machine& machine, FlowGraph& graph, CodeAddress returnAddress) {
  const Convention& convention = isaOf(machine.program.target()).convention;
  const bool passesOn = llvm::is_contained(convention.arguments, convention.result);
  struct Way {
    CodeAddress next;
    std::vector<Register> live;
  };
  std::deque<Way> ways{{returnAddress, {convention.result, convention.floatResult}}};
  Reading reading = Reading::Unread;
  for (int seen = 0; seen < farthestLook && !ways.empty(); ++seen) {
    Way way = std::move(ways.front());
    ways.pop_front();
    FlowGraph::Node& node = graph.at(way.next);
    if (node.flow == Flow::Trap || layout::hostFunctions.contains(way.next))
      continue;
    const auto isLive = [&](Register reg) {
      return reg != Register::None && llvm::is_contained(way.live, reg);
    };
    if (std::ranges::any_of(node.effects->registersRead(), isLive))
      return Reading::Read;
    for (const Register written : node.effects->registersWritten())
      std::erase(way.live, written);
    const std::vector<CodeAddress> next = waysOn(graph, node);
    const bool calls = node.flow == Flow::Call ||
                       (node.flow == Flow::Jump &&
                        !(node.destination && llvm::is_contained(next, *node.destination)));
    // What is still there at a call may be its argument.
    if (isLive(convention.result) && calls && passesOn && !takesNothing(machine.program, node))
      return Reading::Read;
    if (isLive(convention.result) && node.flow == Flow::Return)
      reading = Reading::Returned;
    if (node.flow != Flow::Call || node.conditional)
      for (const CodeAddress each : next)
        ways.push_back({each, way.live});
  }
  const bool isOutOfSight = std::ranges::any_of(
      ways, [&](const Way& way) { return llvm::is_contained(way.live, convention.result); });
  return isOutOfSight ? Reading::Read : reading;
}

} // namespace

void LookAhead::clear() {
  graph_.clear();
  uses_ = decltype(uses_)();
  readings_ = decltype(readings_)();
}

FoundUse LookAhead::useAt(CodeAddress returnSite) {
  if (returnSite == unasked_)
    return {};
  const auto [known, isNew] = uses_.try_emplace(returnSite);
  if (!isNew)
    return known->second;
  known->second = UseFinder(machine_, graph_, returnSite).find();
  // ARC accepts every object at +0, so what it sends a message without that is a class.
  if (known->second.use == ResultUse::Messaged &&
      hasCall(machine_.program, returnSite, [](std::string_view name) {
        return knownFunction(name).role == KnownFunction::Role::Accept;
      }))
    known->second = {};
  return known->second;
}

Reading LookAhead::readingAt(CodeAddress returnSite) {
  const auto [known, isNew] = readings_.try_emplace(returnSite);
  if (isNew)
    known->second = findReading(machine_, graph_, returnSite);
  return known->second;
}

/// Those of the callers' callers, from the innermost on, as far as they are the program's.
std::vector<CodeAddress> LookAhead::outerReturnSites() const {
  constexpr std::size_t mostFrames = 8;
  std::vector<CodeAddress> sites{machine_.call.returnSite()};
  machine_.executor.addCallers(sites, mostFrames);
  sites.erase(std::ranges::find(sites, end_), sites.end());
  if (!sites.empty())
    sites.erase(sites.begin());
  return sites;
}

ResultUse LookAhead::use() {
  FoundUse found = useAt(machine_.call.returnSite());
  if (found.use != ResultUse::Other || !found.isReturned)
    return found.use;
  for (const CodeAddress site : outerReturnSites()) {
    if (!machine_.call.memory().isCode(site.address()))
      break;
    found = useAt(site);
    if (found.use != ResultUse::Other || !found.isReturned)
      break;
  }
  return found.use;
}

bool LookAhead::mayRead() {
  const CodeAddress returnSite = machine_.call.returnSite();
  // The library has called it, and wants an answer.
  if (layout::hostFunctions.contains(returnSite.address()))
    return returnSite != end_;
  if (const Reading reading = readingAt(returnSite); reading != Reading::Returned)
    return reading == Reading::Read;
  for (const CodeAddress site : outerReturnSites()) {
    if (layout::hostFunctions.contains(site.address()) ||
        !machine_.call.memory().isCode(site.address()))
      return true;
    if (const Reading reading = readingAt(site); reading != Reading::Returned)
      return reading == Reading::Read;
  }
  return false;
}

bool LookAhead::callerCalls(std::string_view import) {
  return hasCall(machine_.program, machine_.executor.site(),
                 [&](std::string_view name) { return name == import; });
}

} // namespace elision
