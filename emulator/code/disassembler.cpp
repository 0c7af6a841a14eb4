#include "elision/emulator/code/disassembler.h"

#include "elision/emulator/code/llvm_decoder.h"
#include "elision/emulator/code/meaning.h"

#include <capstone/capstone.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <mutex>

namespace elision {
namespace {

struct Encoding {
  cs_arch arch;
  cs_mode mode;
  const char* triple;
  const char* features;
  std::size_t shortest;
  std::size_t longest;
};

// In the order of Family, and then Thumb.
constexpr Encoding encodings[] = {
    {CS_ARCH_ARM64, CS_MODE_ARM, "arm64-apple-ios", "+all", 4, 4},
    {CS_ARCH_ARM, CS_MODE_ARM, "armv8-apple-ios", "", 4, 4},
    {CS_ARCH_X86, CS_MODE_64, "x86_64-apple-macos", "", 1, 15},
    {CS_ARCH_X86, CS_MODE_32, "i386-apple-macos", "", 1, 15},
    {CS_ARCH_ARM, CS_MODE_THUMB, "thumbv8-apple-ios", "", 2, 4},
};
constexpr std::size_t thumbEncoding = std::size(encodings) - 1;

} // namespace

class CapstoneDecoder {
public:
  CapstoneDecoder(cs_arch arch, cs_mode mode) {
    // Capstone fills global tables when it first opens and first decodes.
    static std::mutex starting;
    const std::lock_guard lock(starting);
    if (cs_open(arch, mode, &handle_) != CS_ERR_OK)
      throw std::bad_alloc();
    if (arch == CS_ARCH_X86)
      cs_option(handle_, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    decoded_ = cs_malloc(handle_);
    decode(std::array<std::uint8_t, 4>{0x01, 0x00, 0x00, 0x14}, Address{});
  }
  ~CapstoneDecoder() {
    cs_free(decoded_, 1);
    cs_close(&handle_);
  }
  CapstoneDecoder(const CapstoneDecoder&) = delete;
  CapstoneDecoder& operator=(const CapstoneDecoder&) = delete;

  std::optional<Spelling> decode(std::span<const std::uint8_t> bytes, Address address) {
    const std::uint8_t* next = bytes.data();
    std::size_t size = bytes.size();
    std::uint64_t at = bits(address);
    if (!cs_disasm_iter(handle_, &next, &size, &at, decoded_))
      return std::nullopt;
    Spelling spelling{decoded_->size, decoded_->mnemonic};
    if (decoded_->op_str[0] != '\0')
      spelling.text.append(" ").append(decoded_->op_str);
    return spelling;
  }

private:
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

namespace {

std::optional<std::uint16_t> halfwordAt(const GuestMemory& memory, Address address) {
  std::array<std::uint8_t, 2> bytes{};
  if (!memory.read(address, bytes))
    return std::nullopt;
  return std::bit_cast<std::uint16_t>(bytes);
}

bool opensWideThumb(std::optional<std::uint16_t> halfword) {
  return halfword >= 0xe800;
}

/// The condition that an `it` instruction before `address` puts on the Thumb instruction there.
std::optional<unsigned> thumbConditionAt(const GuestMemory& memory, Address address,
                                         Address floor) {
  constexpr unsigned farthest = 2 + 3 * 4;
  for (unsigned back = 2; back <= farthest && address - back >= floor; back += 2) {
    const std::uint16_t it = halfwordAt(memory, address - back).value_or(0);
    if ((it & 0xff00) != 0xbf00 || (it & 0xf) == 0 ||
        !startsThumbInstruction(memory, address - back, floor))
      continue;
    // Each instruction of the block shifts the low five bits of the state to the left.
    unsigned state = it & 0xff;
    for (Address at = address - back + 2; at - address < 0 && (state & 0xf) != 0;
         at = at + (opensWideThumb(halfwordAt(memory, at)) ? 4 : 2))
      state = (state & 0xe0) | ((state << 1) & 0x1f);
    return (state & 0xf) != 0 ? std::optional(state >> 4) : std::nullopt;
  }
  return std::nullopt;
}

/// Capstone remembers an `it` from one call to the next. This gives it the state that belongs to
/// `address` and leaves none behind, so that the order of decoding does not matter.
std::optional<Spelling> decodeThumb(CapstoneDecoder& capstone, const GuestMemory& memory,
                                    std::span<const std::uint8_t> bytes, Address address,
                                    Address floor) {
  const auto condition = thumbConditionAt(memory, address, floor);
  if (condition)
    capstone.decode(
        std::array<std::uint8_t, 2>{static_cast<std::uint8_t>(*condition << 4 | 8), 0xbf},
        address - 2);
  auto spelling = capstone.decode(bytes, address);
  if (condition || (spelling && spelling->text.starts_with("it")))
    for (int count = 0; count < 4; ++count)
      capstone.decode(std::array<std::uint8_t, 2>{0x3f, 0x46}, address);
  return spelling;
}

/// Capstone 4 knows `pacibsp` and its kin only as numbered hints, and no version gives `ud1` its
/// operand, and so its length.
bool isMisread(std::string_view text) {
  return text.starts_with("hint") || text.starts_with("ud1") || text.starts_with("ud2b");
}

/// arm64 has three instructions that set a register to a constant. Compilers write each as `mov`,
/// and so does Capstone from version 5.
void spellAsMove(Spelling& spelling, std::span<const std::uint8_t> bytes) {
  std::string& text = spelling.text;
  const std::size_t comma = text.find(',');
  if (text.starts_with("orr ") && text.compare(comma + 3, 5, "zr, #") == 0) {
    text = "mov" + text.substr(3, comma - 3) + text.substr(comma + 5);
  } else if (text.starts_with("movz ") || text.starts_with("movn ")) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    std::uint64_t value = std::uint64_t{word >> 5 & 0xffff} << (word >> 21 & 3) * 16;
    value = text[3] == 'n' ? ~value : value;
    const std::int64_t number =
        text[5] == 'w' ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
    text = number > -10 && number < 10
               ? fmt::format("mov{}, #{}", text.substr(4, comma - 4), number)
               : fmt::format("mov{}, #{:#x}", text.substr(4, comma - 4), number);
  }
}

} // namespace

struct Disassembler::State {
  Target target;
  std::optional<CapstoneDecoder> capstone[std::size(encodings)];
  std::optional<LlvmDecoder> llvm[std::size(encodings)];

  std::optional<Spelling> spell(std::size_t index, const GuestMemory& memory,
                                std::span<const std::uint8_t> bytes, Address address,
                                Address floor) {
    if (!capstone[index])
      capstone[index].emplace(encodings[index].arch, encodings[index].mode);
    auto spelling = index == thumbEncoding
                        ? decodeThumb(*capstone[index], memory, bytes, address, floor)
                        : capstone[index]->decode(bytes, address);
    if (spelling && encodings[index].arch == CS_ARCH_ARM64)
      spellAsMove(*spelling, bytes);
    if (spelling && !isMisread(spelling->text))
      return spelling;
    if (!llvm[index])
      llvm[index].emplace(encodings[index].triple, encodings[index].features);
    auto second = llvm[index]->decode(bytes, address);
    return second ? second : spelling;
  }
};

Disassembler::Disassembler(Target target) : state_(std::make_unique<State>()) {
  state_->target = target;
}

Disassembler::~Disassembler() = default;

std::optional<Instruction> Disassembler::decode(const GuestMemory& memory, Address address,
                                                Address floor) const {
  const Target target = state_->target;
  const std::size_t index =
      isThumb(target, address) ? thumbEncoding : static_cast<std::size_t>(info(target).family);
  const Encoding& encoding = encodings[index];
  const Address start = withoutThumbBit(target, address);
  Instruction instruction{.address = address, .bytes = std::vector<std::uint8_t>(encoding.longest)};
  while (!memory.read(start, instruction.bytes)) {
    instruction.bytes.resize(instruction.bytes.size() - encoding.shortest);
    if (instruction.bytes.empty())
      return std::nullopt;
  }
  if (auto spelling =
          state_->spell(index, memory, instruction.bytes, start, withoutThumbBit(target, floor))) {
    instruction.bytes.resize(spelling->size);
    instruction.text = std::move(spelling->text);
    readMeaning(target, instruction);
  } else {
    instruction.bytes.resize(encoding.shortest);
    instruction.text = fmt::format(".byte {:#04x}", fmt::join(instruction.bytes, ", "));
    instruction.valid = false;
  }
  return instruction;
}

bool startsThumbInstruction(const GuestMemory& memory, Address address, Address floor) {
  // A halfword that cannot open a wide instruction ends one. From there, those that can pair up.
  constexpr unsigned longestRun = 256;
  const Address start = withoutThumbBit(Target::Thumb, address);
  unsigned run = 0;
  while (run < longestRun && start - 2 * run > floor &&
         opensWideThumb(halfwordAt(memory, start - 2 * (run + 1))))
    ++run;
  return run % 2 == 0;
}

std::string capstoneVersion() {
  int major = 0;
  int minor = 0;
  cs_version(&major, &minor);
  return fmt::format("{}.{}", major, minor);
}

} // namespace elision
