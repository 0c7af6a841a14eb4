// The accessors that synthesised properties call, and associated objects.
#include "elision/emulator/library/objc/properties.h"
#include "elision/emulator/library/library.h"
#include "elision/emulator/library/objc/counting.h"
#include "elision/emulator/library/objc/instances.h"
#include "elision/emulator/library/objc/messaging.h"
#include "elision/emulator/library/objc/side_tables.h"

#include <utility>

namespace elision {
namespace {

enum class Keeping : std::uint8_t { Retain, Copy, MutableCopy };

/// (self, _cmd, offset, atomic)
void getProperty(Call& call) {
  const ObjectRef self = call.object(0);
  call.runtime().use(self);
  const ObjectRef value = call.memory().object(addressOf(self) + call.integer(2));
  if (call.flag(3))
    returnThroughOffer(call, Offer::AutoreleaseReturnValue,
                       call.guesses().offerFor(call.runtime().retain(value)));
  else
    call.result(value);
}

void assignProperty(Call& call, std::int64_t offset, ObjectRef value, Keeping keeping) {
  const ObjectRef self = call.object(0);
  call.runtime().use(self);
  call.charge(cost::entry);
  const Address variable = addressOf(self) + offset;
  if (keeping == Keeping::Retain && call.memory().object(variable) == value)
    return;
  value = keeping == Keeping::Retain
              ? call.runtime().retain(value)
              : sendMessage(call, value,
                            keeping == Keeping::Copy ? "copyWithZone:" : "mutableCopyWithZone:");
  const ObjectRef previous = call.memory().object(variable);
  call.memory().setWord(variable, bits(value));
  call.runtime().release(previous);
}

/// (self, _cmd, offset, value, atomic, copy)
void setProperty(Call& call) {
  const std::uint64_t copy = call.word(5) & 0xff;
  assignProperty(call, call.integer(2), call.object(3),
                 copy == 0   ? Keeping::Retain
                 : copy == 2 ? Keeping::MutableCopy
                             : Keeping::Copy);
}

/// (self, _cmd, value, offset)
template <Keeping keeping>
void setPropertyShort(Call& call) {
  assignProperty(call, call.integer(3), call.object(2), keeping);
}

/// (object, key, value, policy). The policy's low bits: 0 assign, 1 retain, 3 copy.
void setAssociation(Call& call) {
  const ObjectRef owner = call.object(0);
  const Address key = call.pointer(1);
  const std::uint64_t policy = call.word(3);
  Association association{call.object(2), (policy & 1) != 0, policy > 0xff};
  if (owner == ObjectRef::Nil && association.value != ObjectRef::Nil)
    refuseArgument("nothing can be associated with nil");
  requireDealloc(call, owner);
  call.charge(2 * cost::entry);
  if (association.isOwned)
    association.value = (policy & 2) != 0 ? sendMessage(call, association.value, "copy")
                                          : call.runtime().retain(association.value);
  auto& associations = call.state<SideTables>().associations[owner];
  const Association previous = std::exchange(associations[key], association);
  if (association.value == ObjectRef::Nil)
    associations.erase(key);
  if (previous.isOwned)
    call.runtime().release(previous.value);
}

void getAssociation(Call& call) {
  call.runtime().use(call.object(0));
  Association association{};
  const auto& table = call.state<SideTables>().associations;
  if (const auto owner = table.find(call.object(0)); owner != table.end())
    if (const auto found = owner->second.find(call.pointer(1)); found != owner->second.end())
      association = found->second;
  if (!association.isAtomic) {
    call.result(association.value);
    return;
  }
  const ObjectRef value = call.runtime().retain(association.value);
  if (call.platform().has(since::associationsTailCall)) {
    returnThroughOffer(call, Offer::Autorelease, value);
    return;
  }
  autoreleaseInside(call, value);
  call.result(value);
}

constexpr LibraryRow propertyTable[] = {
    {"objc_getProperty", getProperty},
    {"objc_setProperty", setProperty},
    {"objc_setProperty_atomic", setPropertyShort<Keeping::Retain>},
    {"objc_setProperty_nonatomic", setPropertyShort<Keeping::Retain>},
    {"objc_setProperty_atomic_copy", setPropertyShort<Keeping::Copy>},
    {"objc_setProperty_nonatomic_copy", setPropertyShort<Keeping::Copy>},
    // (to, from, helper), for an atomic property whose type has a copy function.
    {"objc_copyCppObjectAtomic",
     [](Call& call) { call.invoke(call.pointer(2), {call.word(0), call.word(1)}); }},
    {"objc_setAssociatedObject", setAssociation},
    {"objc_getAssociatedObject", getAssociation},
    {"objc_removeAssociatedObjects", [](Call& call) { removeAssociations(call, call.object(0)); }},
};

} // namespace

extern constexpr LibraryModule propertyModule{.rows = propertyTable};

void removeAssociations(Call& call, ObjectRef object) {
  // What one of these releases associates anew is left in place.
  if (const auto entry = call.state<SideTables>().associations.extract(object))
    for (const auto& [key, association] : entry.mapped())
      if (association.isOwned)
        call.runtime().release(association.value);
}

} // namespace elision
