// The table of stand-ins, and what the user has said of them. stand_in_calls.cpp serves a call.
#include "elision/emulator/guess/stand_ins.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/guess/known_names.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/library/foundation/values.h"
#include "elision/emulator/library/library.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace elision {

StandIns::StandIn& StandIns::entryFor(std::string_view name, bool isMethod) {
  const auto [found, isNew] = indices_.try_emplace({std::string(name), isMethod}, table_.size());
  if (isNew)
    table_.push_back({Callee(std::string(name), isMethod)});
  return table_[found->second];
}

std::optional<StandInKind> StandIns::statementOn(const Callee& callee) {
  std::optional<StandInKind> stated;
  for (const auto& [given, kind] : options_.standIns)
    if (callee.answersTo(given)) {
      applied_.insert(given);
      stated = kind;
    }
  return stated;
}

Address StandIns::addressFor(std::string_view name, bool isMethod) {
  StandIn& standIn = entryFor(name, isMethod);
  if (standIn.address == Address::Null) {
    standIn.address = machine_.call.addFunction("the stand-in for " + standIn.callee.name(),
                                                [this, &standIn](Call&) { act(standIn, false); });
    exempt(standIn.address);
  }
  return standIn.address;
}

Address StandIns::reserve(std::string_view name) {
  const Address next = layout::undefined.begin + reserved_.size() * layout::undefinedSpacing;
  if (!layout::undefined.contains(next))
    reachLimit("more than 65,536 symbols are undefined");
  const auto [found, isNew] = reservedAddresses_.try_emplace(std::string(name), next);
  if (isNew)
    reserved_.emplace_back(name);
  return found->second;
}

std::string_view StandIns::reservedAt(Address address) const {
  const std::uint64_t index =
      (bits(address) - bits(layout::undefined.begin)) / layout::undefinedSpacing;
  return index < reserved_.size() ? std::string_view(reserved_[index]) : "";
}

bool StandIns::supplyVariable(Address address) {
  const std::string_view name = reservedAt(address);
  if (name.empty() || options_.strict)
    return false;
  std::optional<DeclaredVariable> declared;
  for (const Unit& unit : machine_.program.units())
    if (!declared && unit.declarations)
      declared = unit.declarations->findVariable(name);
  Call& call = machine_.call;
  const Address variable = reservedAddresses_.find(name)->second;
  if (!declared ||
      !machine_.cpu.map(call.memory().map(AddressRange{variable, layout::undefinedSpacing})))
    return false;
  used_.emplace_back(name);
  hasGuessed_ = true;
  // A key or the name of a notification is told from others, and no more.
  if (declared == DeclaredVariable::ConstantString) {
    call.memory().setWord(variable, bits(makeConstantString(call, name)));
    return true;
  }
  const ObjectRef object = call.classes().instantiate(call.classes().root());
  call.checkHalt();
  call.runtime().objects().find(object)->traits.mayOutlive = true;
  call.memory().setWord(variable, bits(object));
  doubts_.note(Guess::Kind::Result, name);
  return true;
}

StandIns::StandIn& StandIns::replacing(Address function) {
  const std::string_view name = machine_.program.nameAt(CodeAddress(function));
  return entryFor(selectorPart(name), name.ends_with(']'));
}

void StandIns::noteUse(StandIn& standIn) {
  if (std::exchange(standIn.hasRun, true))
    return;
  Callee& callee = standIn.callee;
  standIn.chosen = statementOn(callee);
  if (options_.strict && !standIn.chosen) {
    const Location at = machine_.program.locate(machine_.call.runtime().ledger().site());
    throw InputError(at.file, at.line,
                     fmt::format("nothing defines the {} '{}', and --strict invents no stand-in; "
                                 "define it, or name one with --stand-in",
                                 callee.isMethod() ? "method" : "function", callee.name()));
  }
  if (!std::exchange(standIn.isStudied, true))
    callee.study(machine_.program);
  used_.push_back(callee.name());
  if (!standIn.chosen && (callee.hasReceiver() || !isSystemFunction(callee.name())))
    doubts_.note(Guess::Kind::Work, callee.name());
}

void StandIns::passOver(std::string_view selector) {
  StandIn& standIn = entryFor(selector, true);
  noteUse(standIn);
  const Declaration* declaration = standIn.callee.declaration();
  if (!standIn.chosen && (declaration == nullptr || declaration->isResultUsed))
    doubts_.note(Guess::Kind::Result, selector);
}

void StandIns::forgetUses() {
  lookAhead_.clear();
  arguments_.clear();
  used_.clear();
  doubts_.forget();
  for (StandIn& standIn : table_) {
    standIn.hasRun = standIn.hasRun && standIn.chosen;
    if (standIn.hasRun)
      used_.push_back(standIn.callee.name());
  }
}

void StandIns::noteClass(std::string_view name) {
  if (!statementOn(Callee(std::string(name), true)) && options_.strict)
    throw InputError(
        machine_.program.units().front().path,
        fmt::format("nothing defines the class '{}', and --strict invents no stand-in", name));
  classes_.emplace_back(name);
}

bool StandIns::presumesClass(std::string_view name) {
  if (const std::optional<StandInKind> stated = statementOn(Callee(std::string(name), true)))
    return stated != StandInKind::Void;
  // A function that makes classes asks whether it has made this one yet.
  if (lookAhead_.callerCalls("objc_allocateClassPair"))
    return false;
  hasGuessed_ = true;
  doubts_.note(Guess::Kind::Class, name);
  return true;
}

std::vector<Guess> StandIns::guesses() const {
  // In the order of Returning::Way.
  constexpr std::optional<StandInKind> statements[] = {
      StandInKind::Void,         StandInKind::Retained, std::nullopt, StandInKind::Retained,
      StandInKind::Autoreleased, StandInKind::Pooled,   std::nullopt};
  std::vector<Guess> all = doubts_.guesses();
  for (Guess& guess : all)
    for (const bool isMethod : {false, true})
      if (const auto found = indices_.find({guess.name, isMethod});
          found != indices_.end() && table_[found->second].hasRun)
        guess.statement = statements[static_cast<std::size_t>(table_[found->second].way)];
  return all;
}

std::vector<std::string> StandIns::notes() const {
  std::vector<std::string> notes;
  constexpr std::size_t mostClassesNamed = 12;
  // A linked file refers to many classes that a run never comes to.
  std::vector<std::string> used = classes_;
  std::erase_if(used, [&](const std::string& name) {
    const Class* cls = machine_.call.classes().find(name);
    return cls == nullptr || !cls->initialised;
  });
  const auto named = std::span(used).first(std::min(used.size(), mostClassesNamed));
  const std::size_t others = used.size() - named.size();
  if (!used.empty())
    notes.push_back(fmt::format(
        "Nothing defines {} {}{}; {} stands in as an empty subclass of NSObject.",
        used.size() == 1 ? "the class" : "the classes", fmt::join(named, ", "),
        others == 0 ? "" : fmt::format(" and {} more", others), used.size() == 1 ? "it" : "each"));
  for (const std::string& name : used_)
    if (const std::string close =
            name.starts_with("objc_") && !findLibraryFunction(name, machine_.program.target())
                ? suggestion(name, libraryFunctionNames())
                : "";
        !close.empty())
      notes.push_back(fmt::format("The model has no function {}{}.", name, close));
  if (std::ranges::any_of(used_, isRustLibrary))
    notes.emplace_back("Part of Rust's standard library stood in. To run it too, give elision a "
                       "staticlib or the linked file.");
  for (const Guess& guess : doubts_.guesses())
    if (guess.kind == Guess::Kind::Block && policy_.reportsOmissions)
      notes.push_back(fmt::format("The stand-in for {} was handed a block, and did not call it.",
                                  displayName(guess.name)));
  for (const auto& [given, kind] : options_.standIns)
    if (!applied_.contains(given))
      notes.push_back(fmt::format(
          "The stand-in for {} never ran: nothing called it, or something defines it.", given));
  return notes;
}

} // namespace elision
