#include "elision/scenarios/scenario.h"

#include "elision/emulator/input_error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

namespace elision {

std::optional<Target> targetInName(const std::string& path) {
  const std::string stem = llvm::StringRef(std::filesystem::path(path).stem().string()).lower();
  return findTarget(std::string_view(stem).substr(stem.rfind('.') + 1));
}

Job Variant::jobFor(Target target) const {
  const auto has = [&](Target tag) {
    return std::ranges::any_of(
        job.files, [&](const SharedFile& file) { return targetInName(file->path) == tag; });
  };
  // The first target of a family stands in for the others.
  const Target served =
      has(target)
          ? target
          : std::ranges::find(elision::targets, info(target).family, &TargetInfo::family)->target;
  Job chosen = job;
  chosen.build.target = target;
  const std::size_t others = std::erase_if(chosen.files, [&](const SharedFile& file) {
    return targetInName(file->path).value_or(served) != served;
  });
  if (others > 0 && !has(served))
    throw InputError(
        fmt::format("the scenario has no assembly for {0}, such as {0}.s", info(target).name));
  return chosen;
}

const Variant& Scenario::variant(std::string_view wanted) const {
  std::vector<std::string_view> known;
  for (const Variant& each : variants) {
    if (llvm::StringRef(each.name).equals_insensitive(wanted))
      return each;
    known.push_back(each.name);
  }
  throw InputError(
      fmt::format("{} has no variant '{}'{}{}", name, wanted, suggestion(wanted, known),
                  known.front().empty() ? "" : fmt::format("; it has {}", fmt::join(known, ", "))));
}

} // namespace elision
