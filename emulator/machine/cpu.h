// One Unicorn engine, set up for an instruction set.
#pragma once

#include "elision/emulator/isa/isa.h"
#include "elision/emulator/machine/memory.h"

#include <unicorn/unicorn.h>

#define ELISION_HAS_VIRTUAL_TLB (UC_API_MAJOR > 2 || UC_API_MINOR >= 1)

namespace elision {

/// Wide enough for any register that carries an argument.
using RegisterValue = std::array<std::uint64_t, 2>;

class Cpu {
public:
  Cpu(const Isa& isa, Memory& memory);

  /// For general registers.
  std::uint64_t get(Register id) const {
    // Loading more than Unicorn has just stored would stall the host's processor.
    return isa_.convention.registerSize == 4 ? read<std::uint32_t>(id)[0] : getWide(id)[0];
  }
  void set(Register id, std::uint64_t value) {
    uc_reg_write(engine(), static_cast<int>(id), &value);
  }

  RegisterValue getWide(Register id) const { return read<std::uint64_t>(id); }
  void setWide(Register id, const RegisterValue& value) {
    uc_reg_write(engine(), static_cast<int>(id), value.data());
  }

  Address programCounter() const { return Address{get(isa_.programCounter)}; }
  /// From a hook on an instruction: goes on at `code` instead.
  void jump(CodeAddress code) { set(isa_.programCounter, bits(code.pointer())); }
  /// The code at `address`, in the instruction set that is running.
  CodeAddress runningAt(Address address) const {
    return CodeAddress(address, isa_.thumbMask != 0 && (get(isa_.status) & isa_.thumbMask) != 0);
  }

  /// Every register, flags included.
  using Context = std::shared_ptr<uc_context>;
  Context save() const;
  void restore(const Context& context) { uc_context_restore(engine(), context.get()); }

  /// False if Unicorn refuses.
  bool map(const Memory::Region& region);
  /// Maps a region whose every load and store the callbacks carry out. A hook on memory would slow
  /// down all other regions too.
  void mapThrough(AddressRange range, uc_cb_mmio_read_t load, uc_cb_mmio_write_t store,
                  void* context) {
    check(uc_mmio_map(engine(), bits(range.begin), range.size, load, context, store, context));
  }

  /// Calls `callback` for what happens in `range`. It must not throw.
  template <class Callback>
  void hook(int type, Callback* callback, void* context, AddressRange range = everywhere,
            int instruction = 0) {
    uc_hook handle = 0;
    check(uc_hook_add(engine(), &handle, type, reinterpret_cast<void*>(callback), context,
                      bits(range.begin), bits(range.end()) - 1, instruction));
  }

  /// The same for all but the data that is mapped now: a store to any page that a memory hook
  /// covers takes Unicorn's slow path.
  template <class Callback>
  void hookGaps(int type, Callback* callback, void* context) {
    Address gap{};
    for (const auto& [begin, region] : memory_.regions()) {
      if (region.kind == Memory::Kind::Executable)
        continue;
      if (begin > gap)
        hook(type, callback, context, {gap, static_cast<std::uint64_t>(begin - gap)});
      gap = region.range.end();
    }
    hook(type, callback, context, {gap, 0 - bits(gap)});
  }

  /// A block of instructions, as Unicorn looks up what it has translated.
  struct Translation {
    Address start;
    /// The status register, under `Isa::modeMask`.
    std::uint32_t mode;
    std::uint16_t instructions;
    std::uint16_t size;

    auto operator<=>(const Translation&) const = default;
  };
  /// From now on, lists each block that has to be translated before it can run.
  void logTranslations();
  const std::vector<Translation>& translations() const { return translations_; }
  /// Translates ahead what a copy of this process has listed. Unicorn cannot empty a full buffer
  /// here, so all that it has translated must stay below `mostTranslatedAhead`.
  void translate(const Translation& block);
  /// In instructions. That leaves 8 KiB of the buffer for each. Most take some 200 bytes, and
  /// `ld4` of 64 single bytes takes 6 KiB.
  static constexpr std::size_t mostTranslatedAhead = 32 << 10;

  /// Runs until a hook stops it or the processor cannot go on. Never call it from a hook.
  uc_err start(CodeAddress code) { return uc_emu_start(engine(), bits(code.pointer()), 0, 0, 0); }
  void stop() { uc_emu_stop(engine()); }

  /// Unicorn takes a range that ends before it begins as all of memory.
  static constexpr AddressRange everywhere{Address{2}, ~std::uint64_t{0}};

private:
  uc_engine* engine() const { return engine_.get(); }
  template <class Word>
  std::array<Word, 2> read(Register id) const {
    std::array<Word, 2> value{};
    uc_reg_read(engine(), static_cast<int>(id), value.data());
    return value;
  }
  static void check(uc_err error);
  static void onTranslation(uc_engine*, uc_tb* block, uc_tb* previous, void* context);

  const Isa& isa_;
  const Memory& memory_;
  std::vector<Translation> translations_;
  std::unique_ptr<uc_engine, uc_err (*)(uc_engine*)> engine_{nullptr, uc_close};
};

} // namespace elision
