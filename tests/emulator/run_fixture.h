// Runs programs in process, from text.
#pragma once

#include "elision/emulator/input.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/run.h"
#include "elision/tests/support/catch.h"

#include <fmt/format.h>

namespace elision::test {

inline RunOptions under(std::string_view release) {
  return {findRuntime(release).value()};
}

inline Run runFiles(const std::vector<InputFile>& files, std::optional<Target> target,
                    const RunOptions& options = {}, const std::string& level = "0") {
  return run(makeUnits(files, {target, options.runtime, level}), options);
}

inline Run runAssembly(const std::string& text, std::optional<Target> target = Target::Arm64,
                       const RunOptions& options = {}) {
  return runFiles({{"test.s", text}}, target, options);
}

/// An arm64 main around `body`, and a callee that returns a new object.
inline std::string arm64Main(const std::string& body) {
  return "_main:\nstp x29, x30, [sp, #-16]!\n" + body +
         "\nldp x29, x30, [sp], #16\nret\n"
         "_make:\nstp x29, x30, [sp, #-16]!\nbl _elision_new\nldp x29, x30, [sp], #16\n"
         "b _objc_autoreleaseReturnValue\n";
}

/// Each handshake's reason, joined by spaces.
inline std::string reasonsOf(const Run& run) {
  std::string text;
  for (const Handshake& handshake : run.record.handshakes)
    text += (text.empty() ? "" : " ") + std::string(name(handshake.reason));
  return text;
}

/// The status, then the kind of each problem.
inline std::string endOf(const Run& run) {
  std::string text(name(run.status));
  for (const Problem& problem : run.record.problems)
    text += " " + std::string(name(problem.kind));
  return run.interruption.cause.empty() ? text : text + ": " + run.interruption.cause;
}

} // namespace elision::test
