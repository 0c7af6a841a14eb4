#include "elision/emulator/scan/scan.h"

#include "elision/emulator/base/file_finder.h"
#include "elision/emulator/base/files.h"
#include "elision/emulator/base/parallel.h"
#include "elision/emulator/input/placeholders.h"
#include "elision/emulator/input/source/compiler.h"
#include "elision/emulator/input/zip_contents.h"
#include "elision/emulator/macho/container.h"
#include "elision/emulator/scan/builds.h"
#include "elision/emulator/scan/slice.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <mutex>

namespace elision::scan {
namespace {

/// Scans each of `jobs`, which have a `path`, and joins the reports in their order.
template <typename Job>
ScanReport scanEach(const std::vector<Job>& jobs, const ScanOptions& options,
                    llvm::function_ref<ScanReport(const Job&)> scanOne) {
  std::vector<ScanReport> reports(jobs.size());
  std::mutex telling;
  std::size_t done = 0;
  inParallel(jobs.size(), options.threads, [&](std::size_t index) {
    reports[index] = scanOne(jobs[index]);
    const std::lock_guard lock(telling);
    if (options.progress)
      options.progress(++done, jobs.size(), jobs[index].path);
  });

  ScanReport whole{options.runtime};
  for (ScanReport& report : reports)
    whole.append(std::move(report));
  return whole;
}

ScanReport skippedReport(std::string path, std::string_view processor, std::string cause) {
  return {.skipped = {{std::move(path), std::string(processor), std::move(cause)}}};
}

bool isWanted(std::string_view processor, const ScanOptions& options) {
  const std::span<const Target> wanted =
      options.target ? std::span(&*options.target, 1) : options.targets;
  return processor.empty() || wanted.empty() || std::ranges::any_of(wanted, [&](Target each) {
           return macho::processorName(each) == processor;
         });
}

ScanReport scanPiece(const macho::Piece& piece, const ScanOptions& options,
                     const Unit* unit = nullptr) {
  if (!isWanted(piece.processor, options))
    return {.otherProcessors = {piece.processor}};
  if (!piece.problem.empty())
    return skippedReport(piece.path, piece.processor, piece.problem);
  try {
    ScanReport report;
    report.slices.push_back(scanSlice({piece.path, piece.bytes, unit}, options));
    return report;
  } catch (const InputError& error) {
    return skippedReport(piece.path, piece.processor, error.what());
  }
}

ScanReport scanPieces(const std::vector<macho::Piece>& pieces, const ScanOptions& options) {
  return scanEach<macho::Piece>(
      pieces, options, [&](const macho::Piece& piece) { return scanPiece(piece, options); });
}

bool isProgramText(const InputFile& file) {
  return isSource(file) || llvm::StringRef(file.path).ends_with_insensitive(".s");
}

bool mayBeText(const std::string& path, Bytes bytes) {
  constexpr std::size_t enough = 4096;
  const Bytes start = bytes.substr(0, enough);
  return !macho::looksLikeBinary(bytes) && !isZip(bytes) && !bytes.empty() &&
         (start.find('\0') == Bytes::npos || isProgramText({path, std::string(start)}));
}

/// Source, IR or assembly is scanned as the object that `run` would make of it. Text that only may
/// be assembly is skipped if it is not.
ScanReport scanText(const InputFile& file, const ScanOptions& options) {
  BuildOptions build = options.build;
  build.target = options.target;
  build.runtime = options.runtime;
  try {
    const Unit unit = std::move(makeUnits({&file, 1}, build).front());
    return scanPiece({file.path, unit.object, macho::processorName(unit.target)}, options, &unit);
  } catch (const InputError& error) {
    if (isProgramText(file))
      throw;
    return skippedReport(file.path, "", std::string("no binary, and as assembly: ") + error.what());
  }
}

/// Its dSYMs are sought in the archive itself, unless the user has said where they are.
ScanReport scanZip(const std::string& path, Bytes bytes, ScanOptions options) {
  if (options.dsym.empty() && llvm::sys::fs::is_regular_file(path))
    options.dsym = path;
  const ZipContents contents(path, bytes);
  return scanPieces(contents.pieces, options);
}

/// One file, or one build of it.
struct ScanJob : FoundFile {
  /// Null unless it is source or a pipe, which are read at once.
  std::shared_ptr<const InputFile> read{};
  std::optional<Target> target{};
  /// Empty unless it is compiled.
  std::string level{};
};

ScanReport scanFile(const ScanJob& file, ScanOptions options) {
  if (!file.problem.empty())
    return skippedReport(file.path, "", file.problem);
  options.target = file.target;
  if (!file.level.empty()) {
    options.build.optimisation = file.level;
    ScanReport report = scanText(*file.read, options);
    for (SliceReport& slice : report.slices) {
      slice.source = file.read;
      slice.optimisation = file.level;
    }
    return report;
  }
  if (file.read)
    return mayBeText(file.read->path, file.read->content)
               ? scanText(*file.read, options)
               : scanBytes(file.path, file.read->content, options);
  const auto mapped = llvm::MemoryBuffer::getFile(file.path, false, false);
  if (!mapped)
    return skippedReport(file.path, "", mapped.getError().message());
  const Bytes bytes = (*mapped)->getBuffer();
  if (file.inFolder && !macho::looksLikeBinary(bytes) && !isZip(bytes)) {
    // The folder may have been named as ".".
    const auto cause =
        whyCodeIsMissing(std::filesystem::absolute(file.path).lexically_normal().string(), bytes,
                         bytes.empty() && llvm::sys::fs::can_execute(file.path));
    return cause ? skippedReport(file.path, "", *cause) : ScanReport{};
  }
  noteInput(file.path);
  return mayBeText(file.path, bytes) ? scanText(readInput(file.path), options)
                                     : scanBytes(file.path, bytes, options);
}

void addJobs(const FoundFile& file, const BuildMatrix& matrix, std::vector<ScanJob>& jobs) {
  ScanJob job{file};
  if (matrix.targets.size() == 1)
    job.target = matrix.targets.front();
  if (file.problem.empty() && (file.path == "-" || !llvm::sys::fs::is_regular_file(file.path) ||
                               (!file.inFolder && isSource({file.path}))))
    job.read = std::make_shared<InputFile>(readInput(file.path));
  if (!job.read || !isSource(*job.read) || macho::looksLikeBinary(job.read->content))
    return jobs.push_back(job);

  std::vector<std::optional<Target>> wanted{job.target};
  // IR that names its target can be compiled for no other.
  if (matrix.targets.size() > 1 && !targetOfIr(*job.read))
    wanted.assign(matrix.targets.begin(), matrix.targets.end());
  for (const std::optional<Target> target : wanted)
    for (const std::string& level : matrix.levels)
      jobs.push_back({file, job.read, target, level});
}

/// The cores share the jobs, or the slices of the only job.
ScanReport runJobs(const std::vector<ScanJob>& jobs, const ScanOptions& options) {
  ScanOptions serial = options;
  serial.threads = 1;
  serial.progress = nullptr;
  const bool isAlone = jobs.size() == 1;
  return scanEach<ScanJob>(jobs, isAlone ? serial : options, [&](const ScanJob& job) {
    return scanFile(job, isAlone ? options : serial);
  });
}

} // namespace

ScanReport scanBytes(const std::string& path, std::string_view bytes, const ScanOptions& options) {
  return isZip(bytes) ? scanZip(path, bytes, options)
                      : scanPieces(macho::splitIntoPieces(path, bytes), options);
}

ScanReport scanPaths(const std::vector<std::string>& paths, const ScanOptions& options) {
  BuildMatrix matrix{.levels = {options.build.optimisation}};
  if (options.target)
    matrix.targets = {*options.target};
  return scanBuilds(paths, options, matrix);
}

ScanReport scanBuilds(const std::vector<std::string>& paths, const ScanOptions& options,
                      const BuildMatrix& matrix) {
  std::vector<UnfollowedLink> links;
  std::vector<FoundFile> files = findFiles(paths, &links);
  for (const auto& [path, leadsToFolder] : links)
    if (leadsToFolder)
      files.push_back({path, true, "a link to a folder elsewhere: name that folder too"});
    else if (mayNameCode(path))
      files.push_back({path, true, "a link to a file that is not there"});
  if (llvm::sys::fs::file_status status; !options.dsym.empty())
    if (const std::error_code error = llvm::sys::fs::status(options.dsym, status))
      throw InputError(options.dsym, error.message());
  std::vector<ScanJob> jobs;
  for (const FoundFile& file : files)
    addJobs(file, matrix, jobs);
  ScanOptions filtered = options;
  filtered.targets = matrix.targets;
  return runJobs(jobs, filtered);
}

ScanReport compileAgain(const ScanReport& report, const ScanOptions& options) {
  ScanReport again{.runtime = report.runtime, .skipped = report.skipped};
  std::vector<ScanJob> jobs;
  for (const SliceReport& slice : report.slices)
    if (slice.source)
      jobs.push_back({{slice.path}, slice.source, slice.target, slice.optimisation});
    else
      again.slices.push_back(slice);
  again.append(runJobs(jobs, options));
  return again;
}

} // namespace elision::scan
