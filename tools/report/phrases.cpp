// The nouns that the sentences share: objects, places and instructions.
#include "elision/tools/report/explanation.h"
#include "elision/tools/report/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace elision {

std::string describeObject(const Run& run, ObjectId object, Address cls) {
  if (object == ObjectId::None)
    return cls == Address::Null ? "an uncounted value"
                                : run.program->className(cls) + " (not counted)";
  const std::vector<ObjectSummary>& kept = run.record.objects;
  if (number(object) <= kept.size()) {
    if (kept[number(object) - 1].invented)
      return fmt::format("object {} (invented)", number(object));
    cls = kept[number(object) - 1].cls;
  }
  return fmt::format("object {}", number(object)) +
         (cls == Address::Null ? "" : " (" + run.program->className(cls) + ")");
}

std::string describeOffered(const Run& run, const Handshake& handshake) {
  if (handshake.object != ObjectId::None)
    return describeObject(run, handshake.object);
  if (handshake.value == ObjectRef::Nil)
    return "nil";
  return run.platform.isTagged(handshake.value) ? "a tagged pointer" : "a class or a constant";
}

std::string describePlace(const Run& run, Address code) {
  if (code == Address::Null)
    return "thread exit";
  const Location at = run.program->locate(code);
  std::string place = at.function.empty() ? fmt::format("{:#x}", bits(at.address))
                      : at.offset == 0    ? at.function
                                          : fmt::format("{}+{}", at.function, at.offset);
  if (at.line == 0)
    return place;
  const bool isPasted = at.address != withoutThumbBit(run.platform.target(), code);
  if (at.function.empty() && !isPasted)
    return fmt::format("{}:{}", at.file, at.line);
  return fmt::format("{} ({}:{})", isPasted ? fmt::format("{:#x}", bits(at.address)) : place,
                     at.file, at.line);
}

std::string quoteInstruction(const Run& run, Address code) {
  llvm::SmallVector<llvm::StringRef> words;
  const std::string written = run.program->locate(code).written;
  llvm::SplitString(written, words);
  if (!words.empty())
    return llvm::join(words, " ");
  const std::optional<Instruction> instruction = run.program->decode(code);
  return instruction ? run.program->spell(*instruction) : "?";
}

std::string spellBytes(std::span<const std::uint8_t> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, " "));
}

std::string describePlatform(const Run& run) {
  const Platform& platform = run.platform;
  return fmt::format("{}, {}, {} design", info(platform.target()).name,
                     platform.release().description(), name(platform.design()));
}

std::string describeTotals(const Totals& totals) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < totals.byOutcome.size(); ++index)
    if (totals.byOutcome[index] > 0)
      parts.push_back(
          fmt::format("{} {}", grouped(totals.byOutcome[index]), outcomeNames()[index]));
  return parts.empty() ? "no handshakes" : fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace elision
