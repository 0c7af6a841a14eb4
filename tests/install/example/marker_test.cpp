// How a compiler or a language binding can test the call site that it emits.
#include <elision/emulator/input.h>
#include <elision/emulator/names.h>
#include <elision/emulator/run.h>

#define CATCH_CONFIG_RUNNER
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace {

/// Nothing defines `_make`, so it stands in as a callee that offers a new object.
elision::Reason verdictOn(const std::string& between, const char* release) {
  const elision::InputFile files[] = {
      {"site.s", "bl _make\n" + between + "\nbl _objc_retainAutoreleasedReturnValue\n", {}}};
  elision::RunOptions options;
  options.runtime = elision::parseRuntime(release);
  const elision::Run run = elision::run(elision::makeUnits(files, {}), options);
  return run.record.handshakes.at(0).reason;
}

} // namespace

TEST_CASE("the marker must directly follow the call") {
  CHECK(verdictOn("mov x29, x29", "ios15") == elision::Reason::Marker);
  CHECK(verdictOn("nop\nmov x29, x29", "ios15") == elision::Reason::LateMarker);
}

int main(int argc, char** argv) {
  return Catch::Session().run(argc, argv);
}
