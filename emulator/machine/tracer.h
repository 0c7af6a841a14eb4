#pragma once

#include "elision/emulator/trace.h"

namespace elision {

class Machine;

/// Writes the trace, up to the limit that the options set.
class Tracer final : public Observer {
public:
  explicit Tracer(Machine& machine);

  void instruction(Address address) { addWithRegisters(TraceStep::Kind::Instruction, address); }
  void call(Address function) { addWithRegisters(TraceStep::Kind::Call, function); }
  void log(std::size_t index);
  void observe(const Event& event) override;

  Trace take() { return std::move(trace_); }

private:
  /// Null past the limit.
  TraceStep* add(TraceStep::Kind kind, Address address, std::size_t index);
  void addWithRegisters(TraceStep::Kind kind, Address address);

  Machine& machine_;
  Trace trace_;
  std::vector<PoolEntry> pool_;
};

} // namespace elision
