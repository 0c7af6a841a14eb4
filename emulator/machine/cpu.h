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
  explicit Cpu(const Isa& isa);

  /// For general registers.
  std::uint64_t get(Register id) const {
    std::uint64_t value = 0;
    uc_reg_read(engine(), static_cast<int>(id), &value);
    return value;
  }
  void set(Register id, std::uint64_t value) {
    uc_reg_write(engine(), static_cast<int>(id), &value);
  }

  RegisterValue getWide(Register id) const {
    RegisterValue value{};
    uc_reg_read(engine(), static_cast<int>(id), value.data());
    return value;
  }
  void setWide(Register id, const RegisterValue& value) {
    uc_reg_write(engine(), static_cast<int>(id), value.data());
  }

  /// Code can be read and run, and everything else read and written. False if Unicorn refuses.
  bool map(const Memory::Area& area);

  /// Calls `callback` for what happens in `range`. It must not throw.
  template <class Callback>
  void hook(int type, Callback* callback, void* context, AddressRange range = everywhere,
            int instruction = 0) {
    uc_hook handle = 0;
    check(uc_hook_add(engine(), &handle, type, reinterpret_cast<void*>(callback), context,
                      bits(range.begin), bits(range.end()) - 1, instruction));
  }

  /// Runs until a hook stops it or the processor cannot go on. Never call it from a hook.
  uc_err start(Address address) { return uc_emu_start(engine(), bits(address), 0, 0, 0); }
  void stop() { uc_emu_stop(engine()); }

  /// Unicorn takes a range that ends before it begins as all of memory.
  static constexpr AddressRange everywhere{Address{2}, ~std::uint64_t{0}};

private:
  uc_engine* engine() const { return engine_.get(); }
  static void check(uc_err error);

  std::unique_ptr<uc_engine, uc_err (*)(uc_engine*)> engine_{nullptr, uc_close};
};

} // namespace elision
