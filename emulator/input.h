// From files of any kind to units: the one way in.
#pragma once

#include "elision/emulator/unit.h"
#include "elision/runtime_model/platform.h"

#include <filesystem>

namespace elision {

struct InputFile {
  /// As messages and reports name it. Its ending tells source from assembly.
  std::string path;
  std::string content;
  /// Where the files that it includes are. Empty if it is not on disk.
  std::filesystem::path folder;
};

inline constexpr std::array<std::string_view, 6> optimisationLevels{"0", "1", "2", "3", "s", "z"};

struct BuildOptions {
  /// By default from the input, and arm64 if all of it is source.
  std::optional<Target> target;
  /// It decides the deployment version, and so which runtime functions the compiler calls.
  RuntimeChoice runtime;
  /// One of `optimisationLevels`.
  std::string optimisation = "0";
  std::string clang = "clang-19";
  std::vector<std::string> clangFlags;
};

/// Reads a file, or standard input for "-". Throws InputError.
InputFile readInput(const std::string& path);

/// Whether it goes through the compiler.
bool isSource(const InputFile& file);

/// Compiles, assembles or checks each file. Throws InputError. Safe on any thread.
std::vector<Unit> makeUnits(std::span<const InputFile> files, const BuildOptions& options);

} // namespace elision
