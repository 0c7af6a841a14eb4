#include "elision/emulator/code/llvm_decoder.h"

#include <llvm-c/Target.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <utility>

namespace elision {
namespace {

const llvm::Target& targetWithDisassembler(const char* triple) {
  static bool registered = false;
  const std::lock_guard lock(llvmRegistryLock());
  if (!std::exchange(registered, true)) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    LLVMInitializeARMTargetInfo();
    LLVMInitializeARMTargetMC();
    LLVMInitializeARMDisassembler();
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
  }
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

} // namespace

std::mutex& llvmRegistryLock() {
  static std::mutex lock;
  return lock;
}

struct LlvmDecoder::Parts {
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCSubtargetInfo> processor;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

LlvmDecoder::LlvmDecoder(const char* triple, const char* features)
    : parts_(std::make_unique<Parts>()) {
  const llvm::Target& target = targetWithDisassembler(triple);
  Parts& parts = *parts_;
  parts.registers.reset(target.createMCRegInfo(triple));
  parts.syntax.reset(target.createMCAsmInfo(*parts.registers, triple, llvm::MCTargetOptions()));
  parts.instructions.reset(target.createMCInstrInfo());
  parts.processor.reset(target.createMCSubtargetInfo(triple, "", features));
  parts.context = std::make_unique<llvm::MCContext>(llvm::Triple(triple), parts.syntax.get(),
                                                    parts.registers.get(), parts.processor.get());
  parts.disassembler.reset(target.createMCDisassembler(*parts.processor, *parts.context));
  parts.printer.reset(target.createMCInstPrinter(llvm::Triple(triple), 0, *parts.syntax,
                                                 *parts.instructions, *parts.registers));
  parts.printer->setPrintBranchImmAsAddress(true);
}

LlvmDecoder::~LlvmDecoder() = default;

std::optional<Spelling> LlvmDecoder::decode(std::span<const std::uint8_t> bytes,
                                            Address address) const {
  llvm::MCInst instruction;
  std::uint64_t size = 0;
  if (parts_->disassembler->getInstruction(instruction, size, {bytes.data(), bytes.size()},
                                           bits(address),
                                           llvm::nulls()) != llvm::MCDisassembler::Success)
    return std::nullopt;
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  parts_->printer->printInst(&instruction, bits(address), "", *parts_->processor, stream);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(printed, words);
  return Spelling{size, llvm::join(words, " ")};
}

} // namespace elision
