// The arguments of a call to a stand-in, as far as they can be told.
#pragma once

#include "elision/emulator/guess/callee.h"

#include <llvm/ADT/SmallVector.h>

#include <unordered_map>

namespace elision {

struct Argument {
  std::uint64_t value;
  /// `Other` unless it is declared.
  DeclaredType type = DeclaredType::Other;
  bool isConsumed = false;
};

using CallArguments = llvm::SmallVector<Argument, 8>;

class ArgumentReader {
public:
  explicit ArgumentReader(const Machine& machine) : machine_(machine) {}

  /// Those of the call under way that may be pointers, without a method's receiver and selector.
  CallArguments read(const Callee& callee);
  /// Forgets what it has read so far.
  void clear() { passed_ = decltype(passed_)(); }

private:
  std::optional<CallArguments> readDeclared(const Callee& callee) const;
  std::size_t countPassed();

  Machine machine_;
  /// By the call's instruction.
  std::unordered_map<CodeAddress, std::size_t> passed_;
};

} // namespace elision
