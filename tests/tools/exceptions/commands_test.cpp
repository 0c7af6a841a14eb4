// Exceptions and missing pools, as a user meets them: in reports, in a gate and in a sweep.
#include "elision/tests/support/catch.h"
#include "elision/tests/support/process.h"

#include <nlohmann/json.hpp>

namespace elision::test {
namespace {

using nlohmann::json;

TEST_CASE("the report says what a throw did") {
  const std::string file = casePath("exceptions/throw-skips-pool.m");
  const Finished text = elision({"run", file, "--runtime", "ios15"});
  CHECK(text.status == 0);
  CHECK_THAT(text.out, Has("Exception: Broken") && Has("It skipped the pop of the pool pushed at"));

  const json report = json::parse(elision({"run", file, "--runtime", "ios15", "--json"}).out);
  CHECK(report["uncaught"].is_null());
  const json& thrown = report["exceptions"].at(0);
  CHECK(thrown["reason"] == "no");
  CHECK(thrown["site"]["line"] == 11);
  CHECK(thrown["handlers"].at(0)["site"]["line"] == 16);
  // The token and the exception.
  CHECK(thrown["skipped_pools"].at(0)["entries"] == 2);
  CHECK(thrown["skipped_pools"].at(0)["drain"]["line"] == 17);
}

TEST_CASE("an uncaught exception exits with 3") {
  const Scratch scratch;
  const Finished finished = elision(
      {"run", scratch.write("a.m", "int main(void) {\n[NSException raise:@\"A\" format:@\"b\"]; }"),
       "--json"});
  CHECK(finished.status == 3);
  CHECK_THAT(finished.err, Has("uncaught exception A: b. It was thrown at main+"));
  CHECK(json::parse(finished.out)["uncaught"]["site"]["line"] == 2);
}

TEST_CASE("--fail-on no-pool answers yes, no, or that it cannot tell") {
  const std::string lacking = casePath("exceptions/thread-without-pool.m");
  const Finished failed =
      elision({"run", lacking, "--runtime", "ios15", "--fail-on", "no-pool", "--json"});
  CHECK(failed.status == 1);
  const json report = json::parse(failed.out);
  CHECK(report["no_pool"] == 3);
  CHECK(report["missing_pools"].at(0)["thread_exits"] == true);
  CHECK(elision(
            {"matrix", lacking, "--target", "arm64", "--runtime", "ios15", "--fail-on", "no-pool"})
            .status == 1);
  // Its one object is still in the slot.
  CHECK(elision({"run", casePath("exceptions/idle-worker-keeps-buffer.m"), "--fail-on", "no-pool"})
            .status == 1);

  const std::string sound = casePath("exceptions/cxx-throw-skips-pool.mm");
  CHECK(elision({"run", sound, "--fail-on", "no-pool"}).status == 0);
  const Finished unknown = elision({"run", lacking, "--entry", "worker", "--fail-on", "no-pool"});
  CHECK(unknown.status == 3);
  CHECK_THAT(unknown.err, Has("from its main"));
}

TEST_CASE("bare statements are not blamed for the main that elision wrote") {
  const Scratch scratch;
  const std::string statement =
      R"(NSLog(@"%@", [NSString stringWithFormat:@"a table for %d", 2]);)";
  const auto judge = [&](const std::string& source) {
    return elision({"run", scratch.write("bare.m", source), "--fail-on", "no-pool"});
  };
  const Finished bare = judge(statement);
  CHECK(bare.status == 3);
  CHECK_THAT(bare.out, Has("1 pooled") && !Has("No pool"));
  const Finished whole = judge("int main(void) { " + statement + " }");
  CHECK(whole.status == 1);
  CHECK_THAT(whole.out, Has("No pool"));
}

TEST_CASE("a sweep reaches the accepts in a @catch") {
  const Scratch scratch;
  const std::string file = scratch.write("a.m", R"(
void work(void); id first(void), second(void), third(void); void use(id); int ready(void);
void one(void) { @try { work(); } @catch (NSException *e) { use(e.reason); } }
void each(void) {
  @try { use(first()); } @catch (NSString *text) { use(second()); } @catch (id e) { use(third()); }
}
void later(void) {
  @try { work(); } @catch (id e) { return; }
  if (ready()) @try { work(); } @catch (...) { use(first()); }
}
void nested(void) {
  @try { work(); } @catch (id e) { @try { work(); } @catch (id inner) { use(first()); } }
})");
  const auto [target, level] = GENERATE(table<std::string, std::string>({{"arm64", "0"},
                                                                         {"arm64", "2"},
                                                                         {"x86_64", "2"},
                                                                         {"thumb", "0"},
                                                                         {"thumb", "2"},
                                                                         {"i386", "0"}}));
  CAPTURE(target, level);
  const Finished swept = elision({"sweep", file, "--target", target, "-O", level, "--json"});
  CHECK(swept.status == 0);
  const json report = json::parse(swept.out);
  // An optimiser also accepts what objc_begin_catch returns.
  CHECK(report["accepts"]["total"] >= 6);
  CHECK(report["accepts"]["reached"] == report["accepts"]["total"]);
  for (const json& row : report["functions"])
    CHECK(row["status"] == "returned");
}

} // namespace
} // namespace elision::test
