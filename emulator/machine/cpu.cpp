#include "elision/emulator/machine/cpu.h"

#include "elision/emulator/machine/engine_turn.h"
#include "elision/emulator/run.h"

#include <fmt/format.h>

namespace elision {
namespace {

#if ELISION_HAS_VIRTUAL_TLB
constexpr std::uint32_t translationBufferSize = 256 << 20;

/// Unicorn treats a store to an executable page as a possible change of code, at ten times the
/// cost, so data pages are not called executable. What an access may do is still decided by the
/// mapping behind the page.
bool fillTlb(uc_engine*, std::uint64_t address, uc_mem_type access, uc_tlb_entry* entry,
             void* memory) {
  const bool runs =
      access == UC_MEM_FETCH || static_cast<Memory*>(memory)->isCode(Address{address});
  entry->paddr = address;
  entry->perms = runs ? UC_PROT_ALL : static_cast<uc_prot>(UC_PROT_READ | UC_PROT_WRITE);
  return true;
}
#else
constexpr std::uint32_t translationBufferSize = 1 << 30;
#endif

} // namespace

Cpu::Cpu(const Isa& isa, Memory& memory) : isa_(isa), memory_(memory) {
  uc_engine* opened = nullptr;
  check(uc_open(static_cast<uc_arch>(isa.architecture), static_cast<uc_mode>(isa.mode), &opened));
  engine_.reset(opened);
  check(uc_ctl_set_cpu_model(engine(), isa.model));
  // Unicorn ends the process if it cannot have its buffer. This throws instead.
  Mapping{translationBufferSize}; // NOLINT(bugprone-unused-raii)
#if ELISION_HAS_VIRTUAL_TLB
  check(uc_ctl_set_tcg_buffer_size(engine(), translationBufferSize));
  check(uc_ctl_tlb_mode(engine(), UC_TLB_VIRTUAL));
  hook(UC_HOOK_TLB_FILL, fillTlb, &memory);
#endif
  // With a list of exits, and none in it, no address ends a run by itself.
  check(uc_ctl_exits_enable(engine()));
  for (const auto& [id, value] : isa.setup)
    set(id, value);
}

bool Cpu::map(const Memory::Region& region) {
  const bool isCode = region.kind == Memory::Kind::Executable;
  return uc_mem_map_ptr(engine(), bits(region.range.begin), region.range.size,
                        UC_PROT_READ | (isCode ? UC_PROT_EXEC : UC_PROT_WRITE),
                        region.bytes.data()) == UC_ERR_OK;
}

void Cpu::logTranslations() {
  hook(UC_HOOK_EDGE_GENERATED, onTranslation, this);
}

void Cpu::onTranslation(uc_engine*, uc_tb* block, uc_tb*, void* context) {
  Cpu& self = *static_cast<Cpu*>(context);
  const std::uint64_t status = self.isa_.modeMask != 0 ? self.get(self.isa_.status) : 0;
  self.translations_.push_back({Address{block->pc},
                                static_cast<std::uint32_t>(status & self.isa_.modeMask),
                                block->icount, block->size});
}

void Cpu::translate(const Translation& block) {
  // Unicorn ends the run if it cannot fetch an instruction.
  if (!memory_.isCode(block.start) || !memory_.isCode(block.start + block.size))
    return;
  const auto request = [&] { check(uc_ctl_request_cache(engine(), bits(block.start), nullptr)); };
  if (isa_.modeMask == 0)
    return request();
  const std::uint64_t status = get(isa_.status);
  set(isa_.status, (status & ~isa_.modeMask) | block.mode);
  request();
  set(isa_.status, status);
}

Cpu::Context Cpu::save() const {
  uc_context* context = nullptr;
  check(uc_context_alloc(engine(), &context));
  Context owner(context, uc_context_free);
  check(uc_context_save(engine(), context));
  return owner;
}

void Cpu::check(uc_err error) {
  if (error == UC_ERR_NOMEM)
    throw std::bad_alloc();
  if (error != UC_ERR_OK)
    throw std::logic_error(std::string("Unicorn: ") + uc_strerror(error));
}

std::string unicornVersion() {
  return fmt::format("{}.{}.{}", UC_API_MAJOR, UC_API_MINOR, UC_API_PATCH);
}

bool unicornHasFastPath() {
  return ELISION_HAS_VIRTUAL_TLB;
}

std::unique_lock<std::mutex> awaitEngineTurn() {
  // Unicorn's back end for arm64 kept the address of its epilogue in one global, so an engine would
  // jump into the buffer of another. 2.1.2 has mended that.
#if defined(__aarch64__) && UC_API_MAJOR * 10000 + UC_API_MINOR * 100 + UC_API_PATCH < 20102
  static std::mutex oneAtATime;
  return std::unique_lock(oneAtATime);
#else
  return {};
#endif
}

std::uint64_t addressSpacePerRun() {
  constexpr std::uint64_t guestAndStacks = std::uint64_t{1} << 30;
  return guestAndStacks + translationBufferSize;
}

} // namespace elision
