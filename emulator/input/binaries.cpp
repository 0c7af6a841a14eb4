#include "elision/emulator/input/binaries.h"

#include "elision/emulator/macho/container.h"
#include "elision/emulator/macho/macho.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/Magic.h>

#include <set>

namespace elision {
namespace {

/// Text that elision does not compile, by the ending of its name.
constexpr std::pair<std::string_view, std::string_view> foreignSources[] = {
    {".swift",
     "elision does not compile Swift: run the object that 'swiftc -c' makes of it, or the "
     "built framework or app"},
    {".rs", "elision does not compile Rust: run what 'rustc --target aarch64-apple-darwin "
            "--crate-type staticlib' makes of it"},
    {".zig",
     "elision does not compile Zig: run what 'zig build-obj -target aarch64-macos' makes of it"},
    {".tbd",
     "a .tbd file lists a library's symbols and has no code: leave it out, since what nothing "
     "defines stands in"},
    {".swiftinterface", "this describes a module and has no code: name its framework"},
    {".swiftmodule", "this describes a module and has no code: name its framework"},
};

std::string endingOf(const InputFile& file) {
  return llvm::StringRef(std::filesystem::path(file.path).extension().string()).lower();
}

std::optional<std::string_view> adviceFor(const InputFile& file) {
  for (const auto& [ending, advice] : foreignSources)
    if (endingOf(file) == ending)
      return advice;
  return std::nullopt;
}

std::vector<macho::Piece> piecesOf(const InputFile& file) {
  if (const auto advice = adviceFor(file))
    throw InputError(file.path, std::string(*advice));
  std::vector<macho::Piece> pieces = macho::splitIntoPieces(file.path, file.content);
  if (pieces.empty())
    throw InputError(file.path, "the archive is empty");
  return pieces;
}

/// The pieces of the slice for a target. Of armv7 and armv7s, or the like, that is the first with
/// the part that is named, or else the first.
std::vector<macho::Piece> sliceOf(const InputFile& file, Target target, std::string_view part) {
  std::vector<macho::Piece> pieces = piecesOf(file);
  auto first = std::ranges::find_if(pieces, [&](const macho::Piece& piece) {
    return piece.processor == macho::processorName(target) && piece.path == part;
  });
  if (first == pieces.end())
    first = std::ranges::find(pieces, macho::processorName(target), &macho::Piece::processor);
  if (first == pieces.end())
    return {};
  std::erase_if(
      pieces, [slice = first->slice, processor = first->processor](const macho::Piece& piece) {
        return piece.slice != slice || (!piece.processor.empty() && piece.processor != processor);
      });
  return pieces;
}

bool hasRivalSlices(const InputFile& file, Target target) {
  std::set<std::size_t> slices;
  for (const macho::Piece& piece : piecesOf(file))
    if (piece.processor == macho::processorName(target))
      slices.insert(piece.slice);
  return slices.size() > 1;
}

std::vector<Unit> unitsOfSlice(const std::vector<macho::Piece>& pieces) {
  std::vector<Unit> units;
  std::vector<const macho::Piece*> others;
  for (const macho::Piece& piece : pieces) {
    if (piece.isMember && !macho::isMachO(piece.bytes)) {
      others.push_back(&piece);
      continue;
    }
    if (!piece.problem.empty())
      throw InputError(piece.path, piece.problem);
    const macho::File file = macho::read(piece.path, piece.bytes);
    units.push_back({.path = piece.path,
                     .origin = file.isObject() ? Origin::Object : Origin::Linked,
                     .target = file.exactTarget(),
                     .object = std::string(piece.bytes),
                     .fromArchive = piece.isMember && file.isObject()});
  }
  if (units.empty())
    throw InputError(others.front()->path, others.front()->problem);
  if (!others.empty())
    units.front().notes.push_back(
        fmt::format("{}{} left out: {}.", others.front()->path,
                    others.size() == 1 ? " is" : fmt::format(" and {} more are", others.size() - 1),
                    others.front()->problem));
  return units;
}

/// One binary of a bundle, in the slice that is wanted.
struct Member {
  const InputFile* file;
  std::vector<macho::Piece> pieces;
  /// Nothing for an archive, or for a file that cannot be read.
  std::optional<macho::File> header;

  std::string name() const { return std::filesystem::path(file->path).filename().string(); }

  /// The main binary lies highest, and is the executable there.
  auto rank() const {
    const llvm::StringRef path = file->path;
    return std::tuple(path.count('/'), !header || header->kind != macho::File::Kind::Executable);
  }
  bool isForDevice() const {
    const llvm::StringRef path = file->path;
    return !path.contains("-simulator/") && !path.contains("-maccatalyst/");
  }
};

std::vector<Member> membersFor(const InputFile& bundle, Target target) {
  std::vector<Member> members;
  for (const InputFile& file : bundle.members) {
    Member member{&file, sliceOf(file, target, bundle.program)};
    if (member.pieces.empty())
      continue;
    try {
      if (const macho::Piece& piece = member.pieces.front();
          !piece.isMember && piece.problem.empty())
        member.header = macho::read(piece.bytes);
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): it is said if the file is needed.
    }
    members.push_back(std::move(member));
  }
  std::ranges::stable_sort(members, {}, [](const Member& member) {
    return std::pair(member.rank(), !member.isForDevice());
  });
  return members;
}

/// Of an .xcframework's copies of a library, the one nearest to its user.
const Member* findLibrary(const std::vector<Member>& members, const Member& user,
                          llvm::StringRef installName) {
  const std::string name = installName.rsplit('/').second.str();
  // Apps for older systems bring Swift's runtime along. The model takes its place.
  if (!installName.starts_with("@") || name.starts_with("libswift") ||
      name.starts_with("libclang_rt"))
    return nullptr;
  const auto nearness = [&](const Member& member) {
    return std::ranges::mismatch(member.file->path, user.file->path).in1 -
           member.file->path.begin();
  };
  const Member* best = nullptr;
  for (const Member& member : members)
    if (member.name() == name && (best == nullptr || nearness(member) > nearness(*best)))
      best = &member;
  return best;
}

std::vector<Unit> unitsOfBundle(const InputFile& bundle, Target target) {
  const std::vector<Member> members = membersFor(bundle, target);
  const auto named = std::ranges::find_if(members, [&](const Member& member) {
    return bundle.program == member.file->path ||
           bundle.program.starts_with(member.file->path + "(");
  });
  const Member& main = named != members.end() ? *named : members.front();
  for (const Member& other : members)
    if (bundle.program.empty() && other.rank() == main.rank() && other.name() != main.name())
      throw InputError(bundle.path, fmt::format("holds several binaries, such as {} and {}: name "
                                                "those to run, the program first",
                                                main.file->path, other.file->path));
  std::vector<const Member*> needed{&main};
  for (std::size_t index = 0; index < needed.size(); ++index)
    if (const Member& user = *needed[index]; user.header)
      for (const std::string_view library : user.header->libraries)
        if (const Member* found = findLibrary(members, user, library);
            found != nullptr && std::ranges::find(needed, found) == needed.end())
          needed.push_back(found);
  std::vector<Unit> units;
  for (const Member* member : needed)
    std::ranges::move(unitsOfSlice(member->pieces), std::back_inserter(units));
  return units;
}

} // namespace

bool isBinary(const InputFile& file) {
  if (llvm::identify_magic(file.content) == llvm::file_magic::bitcode)
    return false;
  return !file.members.empty() || macho::looksLikeBinary(file.content) ||
         macho::describeForeign(file.content) || adviceFor(file) ||
         (endingOf(file) == ".o" && !isSource(file));
}

std::vector<Target> targetsOf(const InputFile& file) {
  std::set<Target> found;
  std::optional<macho::Piece> first;
  for (const InputFile& each : file.members.empty() ? std::span(&file, 1) : std::span(file.members))
    for (const macho::Piece& piece : piecesOf(each)) {
      first = first.value_or(piece);
      if (const std::optional<Target> target = findTarget(piece.processor))
        found.insert(*target);
    }
  if (found.empty())
    throw InputError(first->path,
                     !first->problem.empty()
                         ? first->problem
                         : fmt::format("built for another CPU ({})", first->processor));
  return {found.begin(), found.end()};
}

std::vector<Target> targetsOfBinaries(std::span<const InputFile> files) {
  std::vector<Target> common;
  for (const InputFile& file : files) {
    if (!isBinary(file))
      continue;
    const std::vector<Target> own = targetsOf(file);
    std::vector<Target> both;
    std::ranges::set_intersection(common, own, std::back_inserter(both));
    common = common.empty() ? own : both.empty() ? common : both;
  }
  return common;
}

std::vector<Unit> binaryUnits(const InputFile& file, Target target) {
  std::vector<std::string_view> names;
  for (const Target each : targetsOf(file))
    names.push_back(info(each).name);
  const std::string all = fmt::format("{}", fmt::join(names, ", "));
  if (std::ranges::find(names, macho::processorName(target)) == names.end())
    throw InputError(file.path, fmt::format("this {} for {}, not for {}",
                                            names.size() == 1 ? "file is" : "file has slices", all,
                                            info(target).name));
  std::vector<Unit> units = file.members.empty() ? unitsOfSlice(sliceOf(file, target, file.program))
                                                 : unitsOfBundle(file, target);
  if (file.program.empty()) {
    if (file.members.empty() && hasRivalSlices(file, target))
      units.front().notes.push_back(
          fmt::format("{} has more than one slice for {}. This is the first; lipo -thin gets you "
                      "another.",
                      file.path, info(target).name));
    return units;
  }
  const auto program = std::ranges::find_if(units, [&](const Unit& unit) {
    return unit.path == file.program || unit.path.starts_with(file.program + "(");
  });
  if (program == units.end())
    throw InputError(file.program,
                     fmt::format("{} has no such part for {}", file.path, info(target).name));
  std::rotate(units.begin(), program, program + 1);
  return units;
}

} // namespace elision
