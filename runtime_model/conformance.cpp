#include "elision/runtime_model/conformance.h"

#include <algorithm>

namespace elision {
namespace {

constexpr std::uint64_t typeField = 4, witnessTableField = 8, flagsField = 12;
constexpr std::uint32_t conditionalRequirements = 0xff00;
constexpr std::uint32_t resilientOrGenericTable = 3 << 16;

enum class TypeReference : std::uint8_t { Descriptor, DescriptorPointer, ClassName, ClassPointer };

/// Any larger kind is the isa of a class.
constexpr std::uint64_t largestKind = 0x7ff;
constexpr std::uint64_t structKind = 0x200, foreignClassKind = 0x203, classWrapperKind = 0x305;

} // namespace

Conformances::Conformances(const Platform& platform, const GuestMemory& memory,
                           std::vector<AddressRange> sections, ClassFinder findClass)
    : memory_(memory), pointerSize_(platform.pointerSize()), sections_(std::move(sections)),
      findClass_(std::move(findClass)) {
  if (!platform.has(since::precomputedConformances))
    return;
  table_.emplace();
  forEachDescriptor([&](Address descriptor) {
    table_->try_emplace({typeOf(descriptor), followMaybeIndirect(descriptor)}, descriptor);
  });
}

template <class T>
T Conformances::load(Address address) {
  T value{};
  if (!memory_.read(address, {reinterpret_cast<std::uint8_t*>(&value), sizeof value}) &&
      !unreadable_)
    unreadable_ = address;
  return value;
}

Address Conformances::pointerAt(Address address) {
  return Address{pointerSize_ == 8 ? load<std::uint64_t>(address) : load<std::uint32_t>(address)};
}

Address Conformances::follow(Address offset) {
  const auto distance = load<std::int32_t>(offset);
  return distance == 0 ? Address::Null : offset + distance;
}

Address Conformances::followMaybeIndirect(Address offset) {
  const auto distance = load<std::int32_t>(offset);
  return (distance & 1) != 0 ? pointerAt(offset + (distance & ~1)) : follow(offset);
}

Address Conformances::typeOf(Address descriptor) {
  const Address referent = follow(descriptor + typeField);
  switch (static_cast<TypeReference>(load<std::uint32_t>(descriptor + flagsField) >> 3 & 7)) {
  case TypeReference::Descriptor: return referent;
  case TypeReference::DescriptorPointer:
  case TypeReference::ClassPointer: return pointerAt(referent);
  case TypeReference::ClassName: return findClass_(referent);
  }
  return Address::Null;
}

Conformance Conformances::answerFrom(Address descriptor) {
  if ((load<std::uint32_t>(descriptor + flagsField) &
       (conditionalRequirements | resilientOrGenericTable)) != 0)
    return {Conformance::Result::NeedsInstantiation, descriptor};
  return {Conformance::Result::Conforms, follow(descriptor + witnessTableField)};
}

/// The type, then its superclasses, whose conformances it inherits.
std::vector<Conformances::Ancestor> Conformances::ancestry(Address metadata) {
  constexpr std::size_t deepest = 1000;
  const auto word = [&](std::uint64_t index) { return pointerAt(metadata + index * pointerSize_); };
  std::vector<Ancestor> ancestors;
  do {
    const std::uint64_t kind = bits(word(0));
    if (kind >= structKind && kind <= foreignClassKind)
      ancestors.push_back({metadata, word(1)});
    if (kind != 0 && kind <= largestKind && kind != classWrapperKind)
      break;
    if (kind == classWrapperKind)
      metadata = word(1);
    // Swift's classes set a low bit in the last word of the Objective-C part, and have 24 bytes of
    // sizes and flags between that and their descriptor.
    const bool isSwift = kind == 0 || (bits(word(4)) & 3) != 0;
    ancestors.push_back(
        {metadata, isSwift ? pointerAt(metadata + 5 * pointerSize_ + 24) : metadata});
    metadata = word(1);
  } while (metadata != Address::Null && ancestors.size() < deepest);
  return ancestors;
}

void Conformances::forEachDescriptor(const std::function<void(Address)>& visit) {
  constexpr std::uint64_t recordSize = 4;
  for (const AddressRange& section : sections_)
    for (std::uint64_t index = 0; index < section.size / recordSize && !unreadable_; ++index)
      visit(followMaybeIndirect(section.begin + index * recordSize));
}

Conformance Conformances::search(Address metadata, Address protocol) {
  const std::vector<Ancestor> ancestors = ancestry(metadata);
  std::map<Question, Address> found;
  if (!table_)
    forEachDescriptor([&](Address descriptor) {
      // It never stops early: a later record may be for a nearer class.
      ++recordsRead_;
      if (followMaybeIndirect(descriptor) != protocol)
        return;
      const Address type = typeOf(descriptor);
      if (std::ranges::find(ancestors, type, &Ancestor::key) != ancestors.end())
        found.try_emplace({type, protocol}, descriptor);
    });

  const std::map<Question, Address>& descriptors = table_ ? *table_ : found;
  std::optional<Conformance> nearest;
  for (const Ancestor& ancestor : ancestors) {
    const auto match = descriptors.find({ancestor.key, protocol});
    if (ancestor.key == Address::Null || match == descriptors.end())
      continue;
    const Conformance answer = answerFrom(match->second);
    cache_.try_emplace({ancestor.metadata, protocol}, answer);
    nearest = nearest.value_or(answer);
  }
  return nearest.value_or(Conformance{});
}

Conformance Conformances::conformsToProtocol(Address metadata, Address protocol) {
  if (const auto cached = cache_.find({metadata, protocol}); cached != cache_.end())
    return cached->second;
  const Conformance answer = search(metadata, protocol);
  if (unreadable_)
    return {Conformance::Result::Unreadable, *unreadable_};
  return cache_[{metadata, protocol}] = answer;
}

} // namespace elision
