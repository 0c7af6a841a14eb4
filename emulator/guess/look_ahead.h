// What a caller goes on to do with a result, read from its instructions. A stand-in asks, since it
// may have no declaration to tell it whether to return an object.
#pragma once

#include "elision/emulator/code/flow_graph.h"
#include "elision/emulator/guess/machine.h"
#include "elision/emulator/machine/program_code.h"

#include <unordered_map>

namespace elision {

/// Of several uses, the one that comes first here counts.
enum class ResultUse : std::uint8_t {
  Accepted,
  Retained,
  Offered, ///< As an object that the caller owns.
  Released,
  Messaged,
  Other,
};

struct FoundUse {
  ResultUse use = ResultUse::Other;
  /// The caller may return the result as its own.
  bool isReturned = false;
};

enum class Reading : std::uint8_t { Unread, Returned, Read };

/// Ask while the call is under way: the caller's registers may say where it goes next.
class LookAhead {
public:
  explicit LookAhead(const Machine& machine) : machine_(machine) {}

  /// A callee that returns there was not asked for an object.
  void expectNothingAt(CodeAddress returnSite) { unasked_ = returnSite; }
  /// Forgets what it has read so far.
  void clear();
  /// The entry returns there. What follows is not the program's, so no result is followed into it.
  void endAt(CodeAddress returnSite) { end_ = returnSite; }

  ResultUse useByCaller() { return useAt(machine_.call.returnSite()).use; }
  /// The same, but a result that the caller returns is followed into the callers on the stack.
  ResultUse use();
  /// False only if the result is overwritten, on every way, before anything could read it.
  bool mayRead();
  /// Whether the calling function has a call of that import anywhere.
  bool callerCalls(std::string_view import);

private:
  FoundUse useAt(CodeAddress returnSite);
  Reading readingAt(CodeAddress returnSite);
  std::vector<CodeAddress> outerReturnSites() const;

  Machine machine_;
  ProgramCode code_{machine_.program};
  FlowGraph graph_{code_};
  CodeAddress end_{};
  std::optional<CodeAddress> unasked_;
  std::unordered_map<CodeAddress, FoundUse> uses_;
  std::unordered_map<CodeAddress, Reading> readings_;
};

} // namespace elision
