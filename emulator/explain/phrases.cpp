#include "elision/emulator/explain/phrases.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/base/prose.h"
#include "elision/emulator/input/assembly/statement.h"
#include "elision/emulator/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace elision {
namespace {

/// The arguments of templates can make a name of C++ pages long.
std::string readableName(std::string_view symbol) {
  constexpr std::size_t longest = 120;
  std::string name = displayName(symbol);
  if (name.size() <= longest)
    return name;
  std::string outline;
  int depth = 0;
  for (const char letter : name) {
    depth -= letter == '>' && depth > 0 ? 1 : 0;
    if (depth == 0)
      outline += letter;
    depth += letter == '<' ? 1 : 0;
  }
  return depth == 0 ? outline : name;
}

/// Whether reports give it the address that a listing or a linked file has for it.
bool keepsOwnAddress(CodeAddress code, const Location& at) {
  return at.address != code.address();
}

} // namespace

std::string describeObject(const Run& run, ObjectId object, Address cls) {
  if (object == ObjectId::None)
    return cls == Address::Null ? "an uncounted value" : describeClass(run, cls) + " (not counted)";
  const std::vector<ObjectSummary>& kept = run.record.objects;
  if (number(object) <= kept.size()) {
    if (kept[number(object) - 1].invented)
      return fmt::format("object {} (invented)", number(object));
    cls = kept[number(object) - 1].cls;
  }
  return fmt::format("object {}", number(object)) +
         (cls == Address::Null ? "" : " (" + describeClass(run, cls) + ")");
}

std::string describeOffered(const Run& run, const Handshake& handshake) {
  if (handshake.object != ObjectId::None)
    return describeObject(run, handshake.object, handshake.cls);
  if (handshake.value == ObjectRef::Nil)
    return "nil";
  return run.platform.isTagged(handshake.value) ? "a tagged pointer" : "a class or a constant";
}

std::string describePlace(const Run& run, CodeAddress code) {
  if (code == CodeAddress::Null)
    return run.record.counters.poppedOutside ? "a drain by the system" : "thread exit";
  const Location at = run.program->locate(code);
  const std::string function = readableName(at.function);
  std::string place = function.empty() ? fmt::format("{:#x}", bits(at.address))
                      : at.offset == 0 ? function
                                       : fmt::format("{}+{}", function, at.offset);
  if (at.line == 0)
    return place;
  const bool isPasted = !at.written.empty() && keepsOwnAddress(code, at);
  if (at.function.empty() && !isPasted)
    return fmt::format("{}:{}", at.file, at.line);
  return fmt::format("{} ({}:{})", isPasted ? fmt::format("{:#x}", bits(at.address)) : place,
                     at.file, at.line);
}

std::string describeInstruction(const Run& run, CodeAddress code) {
  std::string quote = quoteInstruction(run, code);
  // In a listing the comment holds the name of the callee. Elsewhere it only gets in the way.
  if (!keepsOwnAddress(code, run.program->locate(code)))
    quote = llvm::StringRef(quote).take_front(assembly::commentStart(quote)).rtrim().str();
  return fmt::format("`{}` at {}", quote, describePlace(run, code));
}

std::string_view describeAccept(const Handshake& handshake) {
  return handshake.accept ? name(*handshake.accept) : "the accept";
}

std::string describeLoop(const Run& run, CodeAddress code) {
  const Location at = run.program->locate(code);
  return at.line == 0 || !at.written.empty() ? "that ends at " + describePlace(run, code)
                                             : fmt::format("at {}:{}", at.file, at.line);
}

std::string describeLink(const Run& run, const CycleLink& link) {
  switch (link.kind) {
  case CycleLink::Kind::Field:
    return link.name.empty() ? fmt::format("in its field at offset {}", link.offset)
                             : "in its field " + link.name;
  case CycleLink::Kind::Capture:
    return "as a capture of the block " + describePlace(run, link.function);
  case CycleLink::Kind::SharedVariable:
    return "in a __block variable of the block " + describePlace(run, link.function);
  case CycleLink::Kind::Element:
    return link.name.empty() ? "as an element" : "in the memory behind its field " + link.name;
  case CycleLink::Kind::Association: break;
  }
  return "as an associated object";
}

std::string describeThread(const Run& run, ThreadId thread) {
  return run.record.threads > 1 ? fmt::format(" on thread {}", number(thread)) : "";
}

std::string describeLevel(const Level& level) {
  return fmt::format("{} pool {}, {}, {}", grouped(level.poolEntries),
                     level.poolEntries == 1 ? "entry" : "entries",
                     counted(level.liveObjects, "live object"), counted(level.liveBytes, "byte"));
}

std::string quoteInstruction(const Run& run, CodeAddress code) {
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

std::string describePlatform(const Platform& platform, Binding binding) {
  return fmt::format("{}, {}, {} design{}", info(platform.target()).name,
                     platform.release().description(), name(platform.design()),
                     binding == Binding::Lazy ? ", lazy binding" : "");
}

std::string describeCost(const Cost& cost) {
  std::string text = fmt::format("{} of code, {} of stubs, {}, {}", counted(cost.textBytes, "byte"),
                                 grouped(cost.stubBytes), counted(cost.instructions, "instruction"),
                                 counted(cost.codeReads, "code read"));
  if (cost.conformanceRecordsRead > 0)
    text += ", " + counted(cost.conformanceRecordsRead, "conformance record") + " read";
  return text;
}

std::string describeClass(const Run& run, Address cls) {
  return displayClassName(run.program->className(cls));
}

std::string_view describe(Outcome outcome) {
  return outcome == Outcome::Unclaimed ? "never accepted" : name(outcome);
}

std::string_view describe(Reason reason) {
  return reason == Reason::Displaced ? "pushed out by a later call" : name(reason);
}

std::string describeTotals(const Totals& totals) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < totals.byOutcome.size(); ++index)
    if (totals.byOutcome[index] > 0)
      parts.push_back(fmt::format("{} {}", grouped(totals.byOutcome[index]),
                                  describe(static_cast<Outcome>(index))));
  return parts.empty() ? "no handshakes" : fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace elision
