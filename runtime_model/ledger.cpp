#include "elision/runtime_model/ledger.h"

#include <algorithm>

namespace elision {
namespace {

constexpr std::uint64_t never = ~std::uint64_t{0};

} // namespace

Ledger::Ledger(std::size_t keep, Observer* observer)
    : keep_(std::min<std::size_t>(keep, never - 1)), narrated_(observer != nullptr ? never : keep),
      observer_(observer), recent_(remembered) {}

void Ledger::publish(const Event& event) {
  if (eventCount_ == remembered)
    earliest_ = recent_;
  if (observer_ != nullptr)
    observer_->observe(event);
  else
    quiet_ = eventCount_ >= remembered;
}

void Ledger::writeDown(HandshakeId id, Offer offer, ObjectRef value, const Object* object,
                       Address returnAddress) {
  if (record_.handshakes.size() < keep_)
    record_.handshakes.push_back({.object = object != nullptr ? object->id : ObjectId::None,
                                  .value = value,
                                  .offer = offer,
                                  .offerSite = site_,
                                  .offerFunction = function_,
                                  .offerReturn = returnAddress});
  emit(EventKind::Offered, object, id);
}

void Ledger::writeDown(const Object& object) {
  if (number(object.id) > record_.objects.size())
    record_.objects.resize(number(object.id));
  record_.objects[number(object.id) - 1] = {object.id,
                                            object.address,
                                            object.cls,
                                            object.retainCount,
                                            object.life == Life::Freed,
                                            object.traits.invented};
}

HandshakeId Ledger::recentlyPooled(ObjectRef value) const {
  constexpr std::uint64_t reach = 8;
  const std::uint64_t newest = record_.traffic.handshakes;
  for (std::uint64_t id = newest; id > 0 && newest - id < reach; --id) {
    const Handshake* handshake = record_.find(HandshakeId{id});
    if (handshake == nullptr)
      break;
    if (handshake->value != value)
      continue;
    const bool wentPast =
        handshake->outcome == Outcome::Pooled || handshake->outcome == Outcome::Skipped;
    return wentPast && !handshake->accept ? HandshakeId{id} : HandshakeId::None;
  }
  return HandshakeId::None;
}

void Ledger::report(Problem problem, const Object* object) {
  ++record_.traffic.problems;
  // The problem that ends a run is kept however many came before it.
  const bool repeats =
      problem.kind == ProblemKind::Leak || problem.kind == ProblemKind::FalseHandshake;
  if (repeats && record_.problems.size() >= keptProblems)
    return;
  if (problem.site == Address::Null) {
    problem.site = site_;
    problem.function = function_;
  }
  if (object != nullptr) {
    problem.object = object->id;
    problem.cls = object->cls;
    problem.retainCount = object->retainCount;
    problem.history = history(object->id);
  }
  record_.problems.push_back(std::move(problem));
  emit(EventKind::Problem, object);
}

std::vector<Event> Ledger::history(ObjectId object) const {
  std::vector<Event> events;
  const auto consider = [&](const Event& event) {
    if (event.object == object)
      events.push_back(event);
  };
  std::ranges::for_each(earliest_, consider);
  const std::uint64_t oldestRecent = eventCount_ - std::min<std::uint64_t>(eventCount_, remembered);
  for (auto index = std::max<std::uint64_t>(oldestRecent, earliest_.size()); index < eventCount_;
       ++index)
    consider(recent_[index % remembered]);
  return events;
}

} // namespace elision
