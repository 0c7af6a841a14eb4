#include "elision/emulator/assembly/read_text.h"

#include "elision/emulator/assembly/expander.h"
#include "elision/emulator/assembly/source_text.h"
#include "elision/emulator/assembly/target_evidence.h"

namespace elision {
namespace {
using namespace assembly;

TargetChoice chooseTarget(const TextInput& input, std::span<const std::string> lines) {
  TargetEvidence evidence;
  std::uint32_t number = 0;
  for (StringRef line : lines) {
    line = line.take_front(commentStart(line)).trim();
    evidence.read(line.substr(labelLength(line)).ltrim(), ++number);
  }
  return evidence.choose(input.path, input.target);
}

} // namespace

Unit readText(const TextInput& input) {
  std::vector<std::string> lines = splitLines(input.path, input.content);
  removeBlockComments(input.path, lines);
  const TargetChoice choice = chooseTarget(input, lines);
  Assembler assembler(input.path, choice.target, choice.intelSyntax);
  expand(splitStatements(input.path, lines, assembler.family()), input.folder, assembler);
  Unit unit = assembler.finish();
  if (!choice.assumption.empty())
    unit.notes.push_back(choice.assumption);
  return unit;
}

Target targetOfText(const TextInput& input) {
  return chooseTarget(input, splitLines(input.path, input.content)).target;
}

} // namespace elision
