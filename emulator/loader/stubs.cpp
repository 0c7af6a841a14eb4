#include "elision/emulator/loader/stubs.h"

#include "elision/emulator/input_error.h"

namespace elision {

Address Stubs::forImport(std::string_view name) {
  if (const auto found = stubs_.find(name); found != stubs_.end())
    return found->second;
  constexpr std::string_view prefix = "objc_msgSend$";
  const Address stub = name.starts_with(prefix) ? makeSelectorStub(name.substr(prefix.size()))
                                                : makeSymbolStub(name);
  image_.symbols[stub] = {"_" + std::string(name)};
  stubs_.emplace(name, stub);
  return stub;
}

Address Stubs::forMissingImport() {
  return addCode(isa_.symbolStub(nextStub(), pointerTo(Address::Null)));
}

Address Stubs::makeSymbolStub(std::string_view name) {
  const Address function = imports_.function(name);
  const Address pointer = addPointer(function);
  if (options_.binding == Binding::Lazy)
    memory_.setWord(pointer, bits(imports_.binder(pointer, function)));
  return addCode(isa_.symbolStub(nextStub(), pointer));
}

Address Stubs::makeSelectorStub(std::string_view selector) {
  SelectorStub stub{nextStub(), options_.selectorStubs, addPointer(imports_.selector(selector)),
                    [this] { return pointerTo(imports_.function("objc_msgSend")); },
                    [this] { return forImport("objc_msgSend"); }};
  // The first stub that needs the shared one makes it, and must then be made again behind it.
  isa_.selectorStub(stub);
  stub.at = nextStub();
  return addCode(isa_.selectorStub(stub));
}

Address Stubs::pointerTo(Address value) {
  const auto [entry, isNew] = pointers_.try_emplace(value);
  if (isNew)
    entry->second = addPointer(value);
  return entry->second;
}

Address Stubs::veneer(std::span<const std::uint8_t> code, Address destination) {
  const auto [entry, isNew] = veneers_.try_emplace(destination);
  if (isNew) {
    entry->second = addCode({code.begin(), code.end()});
    if (const auto named = image_.symbols.find(withoutThumbBit(options_.target, destination));
        named != image_.symbols.end())
      image_.symbols[entry->second] = {named->second.name, !named->second.thumb};
  }
  return entry->second;
}

Address Stubs::addPointer(Address value) {
  const Address pointer = image_.pointers.end();
  image_.pointers.size += memory_.pointerSize();
  if (image_.pointers.end() >= layout::data.end())
    throw InputError("the program's data is larger than the limit of 128 MiB");
  memory_.setWord(pointer, bits(value));
  return pointer;
}

Address Stubs::nextStub() const {
  return image_.stubs.end();
}

Address Stubs::addCode(const Code& code) {
  const Address at = nextStub();
  image_.stubs.size += code.size();
  image_.stubBytes += code.size();
  if (image_.stubs.end() >= layout::code.end())
    throw InputError("the program's code is larger than the limit of 32 MiB");
  std::memcpy(memory_.find(at, code.size()), code.data(), code.size());
  return at;
}

} // namespace elision
