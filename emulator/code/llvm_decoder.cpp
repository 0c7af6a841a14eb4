#include "elision/emulator/code/llvm_decoder.h"

#include "elision/emulator/isa/decoding.h"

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

LlvmDecoder::LlvmDecoder(const Encoding& encoding)
    : encoding_(encoding), parts_(std::make_unique<Parts>()) {
  const char* const triple = encoding.triple;
  const llvm::Target& target = targetWithDisassembler(triple);
  Parts& parts = *parts_;
  parts.registers.reset(target.createMCRegInfo(triple));
  parts.syntax.reset(target.createMCAsmInfo(*parts.registers, triple, llvm::MCTargetOptions()));
  parts.instructions.reset(target.createMCInstrInfo());
  parts.processor.reset(target.createMCSubtargetInfo(triple, "", encoding.features));
  parts.context = std::make_unique<llvm::MCContext>(llvm::Triple(triple), parts.syntax.get(),
                                                    parts.registers.get(), parts.processor.get());
  parts.disassembler.reset(target.createMCDisassembler(*parts.processor, *parts.context));
  parts.printer.reset(target.createMCInstPrinter(llvm::Triple(triple), 0, *parts.syntax,
                                                 *parts.instructions, *parts.registers));
  parts.printer->setPrintBranchImmAsAddress(true);
}

LlvmDecoder::~LlvmDecoder() = default;

std::size_t LlvmDecoder::plainSize(std::span<const std::uint8_t> bytes) const {
  llvm::MCInst decoded;
  std::uint64_t size = 0;
  if (parts_->disassembler->getInstruction(decoded, size, {bytes.data(), bytes.size()}, 0,
                                           llvm::nulls()) != llvm::MCDisassembler::Success)
    return 0;
  // To LLVM, a prefix such as `lock` is an instruction of its own, with side effects.
  const llvm::MCInstrDesc& description = parts_->instructions->get(decoded.getOpcode());
  return description.isTerminator() || description.isCall() || description.isTrap() ||
                 description.hasUnmodeledSideEffects()
             ? 0
             : size;
}

bool LlvmDecoder::decode(Address address, Instruction& instruction, Effects& effects) const {
  llvm::MCInst decoded;
  std::uint64_t size = 0;
  if (parts_->disassembler->getInstruction(decoded, size, instruction.bytes, bits(address),
                                           llvm::nulls()) != llvm::MCDisassembler::Success)
    return false;
  instruction.bytes.resize(size);
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  parts_->printer->printInst(&decoded, bits(address), "", *parts_->processor, stream);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(printed, words);
  instruction.text = llvm::join(words, " ");

  const llvm::MCInstrDesc& description = parts_->instructions->get(decoded.getOpcode());
  instruction.flow = description.isTrap()     ? Flow::Trap
                     : description.isCall()   ? Flow::Call
                     : description.isReturn() ? Flow::Return
                     : description.isBranch() ? Flow::Jump
                                              : Flow::Next;
  // Those that it writes come first.
  Operands written;
  Operands read;
  for (unsigned index = 0; index < decoded.size(); ++index)
    if (const llvm::MCOperand& operand = decoded.getOperand(index);
        operand.isReg() && operand.getReg() != 0)
      for (const llvm::MCPhysReg whole : parts_->registers->superregs_inclusive(operand.getReg()))
        if (const int number = parts_->registers->getDwarfRegNum(whole, false); number >= 0) {
          (index < description.getNumDefs() ? written : read)
              .push_back(Operand::inRegister(encoding_.dwarfRegister(number), 8));
          break;
        }
  effects = {};
  if ((instruction.flow == Flow::Call || instruction.flow == Flow::Jump) && !read.empty())
    effects.through = read.front();
  for (const Operand& each : written)
    effects.assign(each, Operation::Other, read);
  return true;
}

} // namespace elision
