#include "elision/emulator/names.h"

#include "elision/emulator/input_error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

namespace elision {

Target parseTarget(std::string_view name) {
  if (const auto target = findTarget(llvm::StringRef(name).lower()))
    return *target;
  std::vector<std::string_view> known;
  known.reserve(targets.size());
  for (const TargetInfo& target : targets)
    known.push_back(target.name);
  throw InputError(fmt::format("unknown target '{}'{}; the targets are {}", name,
                               suggestion(name, known), fmt::join(known, ", ")));
}

RuntimeChoice parseRuntime(std::string_view name) {
  if (const auto runtime = findRuntime(llvm::StringRef(name).lower()))
    return *runtime;
  const std::vector<std::string> names = runtimeNames();
  const std::vector<std::string_view> known(names.begin(), names.end());
  throw InputError(fmt::format("unknown runtime '{}'{}; 'elision list' shows them all", name,
                               suggestion(name, known)));
}

std::vector<std::string> runtimeNames() {
  std::vector<std::string> names;
  for (const Release& release : releases())
    names.insert(names.end(), {release.iosName(), release.macosName(), release.name()});
  return names;
}

} // namespace elision
