// Generated programs, each with what Apple's own runtime code did with it under Unicorn.
// docs/fidelity.md says which libraries those were.
#include "elision/tests/emulator/run_fixture.h"
#include "elision/tests/support/process.h"
#include "elision/tests/tools/report/json_text.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace elision::test {
namespace {

using nlohmann::json;

json withoutClasses(json entries) {
  for (json& entry : entries)
    entry.erase("class");
  return entries;
}

std::size_t pagesIn(const std::string& print) {
  std::size_t pages = 0;
  for (auto at = print.find("PAGE"); at != std::string::npos; at = print.find("PAGE", at + 1))
    ++pages;
  return pages;
}

/// The report, in the keys of an observation.
json asObserved(const json& report) {
  json seen{{"pool", withoutClasses(report["pool"])}, {"slot", report["slot"]}};
  for (const char* key : {"pool_prints", "pages_printed", "retain_counts", "deallocated", "pooled"})
    seen[key] = json::array();
  for (const json& print : report["pool_prints"]) {
    seen["pool_prints"].push_back(withoutClasses(print["entries"]));
    seen["pages_printed"].push_back(pagesIn(print["text"]));
  }
  for (const json& object : report["objects"]) {
    seen["retain_counts"].push_back(object["retain_count"]);
    seen["deallocated"].push_back(object["deallocated"]);
  }
  for (const json& handshake : report["handshakes"])
    if (handshake["outcome"] == "pooled")
      seen["pooled"].push_back(handshake["object"]);
  return seen;
}

TEST_CASE("the model does what Apple's runtime was observed to do") {
  std::ifstream file(sourcePath("tests/tools/report/observed.jsonl"));
  std::size_t lines = 0;
  for (std::string line; std::getline(file, line);) {
    const json observed = json::parse(line);
    ++lines;
    CAPTURE(lines, observed["library"].get<std::string>());
    RunOptions options = under(observed["runtime"].get<std::string>());
    options.binding = observed["binding"] == "lazy" ? Binding::Lazy : Binding::Eager;
    options.keep = 100'000;
    const Run run = runAssembly(observed["assembly"],
                                findTarget(observed["target"].get<std::string>()), options);
    CHECK(run.status == Status::Returned);
    const json seen = asObserved(json::parse(reportAsJsonText(run)));
    for (const auto& [key, value] : seen.items())
      if (key != "slot" || run.platform.design() != Design::Flag)
        CHECK(json{key, value}.dump() == json{key, observed.at(key)}.dump());
  }
  CHECK(lines == 203);
}

} // namespace
} // namespace elision::test
