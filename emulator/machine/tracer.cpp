#include "elision/emulator/machine/tracer.h"

#include "elision/emulator/machine/machine.h"

namespace elision {

Tracer::Tracer(Machine& machine) : machine_(machine) {
  for (const NamedRegister& shown : machine.isa.shown)
    trace_.registers.push_back(shown.name);
}

TraceStep* Tracer::add(TraceStep::Kind kind, Address address, std::size_t index) {
  if (trace_.steps.size() >= machine_.options.traceLimit) {
    trace_.capped = true;
    return nullptr;
  }
  trace_.steps.push_back({kind, static_cast<std::uint32_t>(index), address});
  return &trace_.steps.back();
}

void Tracer::addWithRegisters(TraceStep::Kind kind, Address address) {
  if (TraceStep* step = add(kind, address, 0))
    for (std::size_t index = 0; index < trace_.registers.size(); ++index)
      step->registers.at(index) = machine_.cpu.get(machine_.isa.shown[index].id);
}

void Tracer::log(std::size_t index) {
  add(TraceStep::Kind::Log, machine_.runtime.ledger().site(), index);
}

void Tracer::observe(const Event& event) {
  if (add(TraceStep::Kind::Event, event.site, trace_.events.size()) == nullptr)
    return;
  // Between two events, coalescing can have changed only the top few entries.
  constexpr std::size_t reach = 5;
  const std::vector<PoolEntry>& pool = machine_.runtime.pool().entries();
  const std::size_t common = std::min(pool.size(), pool_.size());
  std::size_t kept = common - std::min(common, reach);
  while (kept < common && pool[kept].value == pool_[kept].value &&
         pool[kept].count == pool_[kept].count)
    ++kept;
  const std::span added = std::span(pool).subspan(kept);
  pool_.resize(kept);
  pool_.insert(pool_.end(), added.begin(), added.end());
  trace_.events.push_back(
      {event, machine_.runtime.slot().handshake, kept, {added.begin(), added.end()}});
}

} // namespace elision
