#include "elision/emulator/guess/arguments.h"

#include "elision/emulator/isa/effects.h"

#include <algorithm>
#include <span>

namespace elision {
namespace {

constexpr std::size_t mostArguments = 16;

bool mayBePointer(const Declaration::Parameter& parameter) {
  return parameter.type >= DeclaredType::Object && parameter.type <= DeclaredType::Pointer;
}

} // namespace

CallArguments ArgumentReader::read(const Callee& callee) {
  if (std::optional<CallArguments> declared = readDeclared(callee))
    return std::move(*declared);
  const std::size_t first = callee.hasReceiver() ? 2 : 0;
  const std::size_t count =
      callee.hasReceiver() ? std::ranges::count(callee.word(), ':') : countPassed();
  CallArguments arguments;
  for (std::size_t index = 0; index < std::min(count, mostArguments); ++index)
    arguments.push_back({machine_.call.word(first + index)});
  return arguments;
}

/// Nothing if a struct lies before a pointer, whose place is then unknown.
std::optional<CallArguments> ArgumentReader::readDeclared(const Callee& callee) const {
  const Declaration* declaration = callee.declaration();
  if (declaration == nullptr || !declaration->parameters)
    return std::nullopt;
  std::span parameters = *declaration->parameters;
  while (!parameters.empty() && !mayBePointer(parameters.back()))
    parameters = parameters.first(parameters.size() - 1);
  CallArguments arguments;
  if (parameters.empty())
    return arguments;
  ArgumentList list(machine_.call, callee.hasReceiver() ? 2 : 0);
  for (const auto& [type, isConsumed] : parameters)
    switch (type) {
    case DeclaredType::Other: return std::nullopt;
    case DeclaredType::Word: list.word(); break;
    case DeclaredType::Wide: list.wide(); break;
    case DeclaredType::Float: list.single(); break;
    case DeclaredType::Double: list.real(); break;
    default: arguments.push_back({list.word(), type, isConsumed});
    }
  return arguments;
}

/// As many as the block of the call has set up. The first may be left from an earlier result.
std::size_t ArgumentReader::countPassed() {
  const CodeAddress call = machine_.executor.site();
  const auto [known, isNew] = passed_.try_emplace(call, 1);
  if (!isNew || call == CodeAddress::Null)
    return known->second;
  const Convention& convention = isaOf(machine_.program.target()).convention;
  std::size_t stores = 0;
  for (CodeAddress at = call.movedTo(machine_.executor.siteBlock().begin); at < call;) {
    const Instruction* instruction = machine_.program.recall(at);
    if (instruction == nullptr)
      break;
    for (const Assignment& each : instruction->effects->assignments) {
      stores += each.to.kind == Operand::Kind::Memory && each.to.reg != convention.framePointer;
      for (std::size_t index = 0; index < convention.arguments.size(); ++index)
        if (each.to.is(convention.arguments[index]))
          known->second = std::max(known->second, index + 1);
    }
    at = instruction->next();
  }
  if (convention.arguments.empty())
    known->second = stores;
  return known->second;
}

} // namespace elision
