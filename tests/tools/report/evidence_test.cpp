// The text, the JSON and the page must all show what the runtime compared, and nothing else.
#include "elision/emulator/base/demangle.h"
#include "elision/tests/emulator/run_fixture.h"
#include "elision/tests/tools/report/json_text.h"
#include "elision/tools/page/recording.h"
#include "elision/tools/report/text_report.h"

namespace elision::test {
namespace {

/// Of the first handshake.
Json decisionOnPage(const Run& run) {
  const Replay replay(run);
  Json page = Json::object();
  for (const std::string& part : replay.parts())
    page.update(Json::parse(part));
  return page.at("handshakes").at("1");
}

TEST_CASE("a distance is given only where the runtime compared return addresses") {
  const std::string accept = "\nbl _objc_retainAutoreleasedReturnValue";
  const std::string offer = "\nbl _objc_autoreleaseReturnValue";
  const std::string aClass = "adrp x0, _OBJC_CLASS_$_NSObject@GOTPAGE\n"
                             "ldr x0, [x0, _OBJC_CLASS_$_NSObject@GOTPAGEOFF]";
  const auto aside = [&](const std::string& code) {
    return "\nmov x19, x0\n" + code + "\nmov x0, x19" + accept;
  };
  struct Case {
    std::string body;
    std::string reason;
    Json distance;
  };
  // Each instruction after the offer's return address, the accept's call included, is 4 bytes.
  const Case cases[] = {
      {"bl _make\nmov x29, x29" + accept, "return-address", 8},
      {"bl _make\nmov x29, x29\nnop" + accept, "marker-fallback", 12},
      {"bl _make\nnop\nnop" + accept, "wrong-distance", 12},
      {aClass + offer + "\nnop\nnop" + accept, "not-counted", 12},
      // In these the accept finds the slot empty.
      {"bl _make" + aside("bl _objc_autoreleasePoolPush"), "pool-pushed", nullptr},
      {"bl _make" + aside("mov x0, #0" + offer), "displaced", nullptr},
      {"mov x0, #0" + offer + "\nmov x29, x29" + accept, "nil", nullptr},
      {aClass + offer + aside("bl _objc_autoreleasePoolPush"), "not-counted", nullptr},
  };
  for (const Case& each : cases) {
    CAPTURE(each.body);
    RunOptions options = under("ios17");
    options.traceLimit = pageTraceLimit;
    const Run run = runAssembly(arm64Main(each.body), Target::Arm64, options);
    const Json handshake = Json::parse(reportAsJsonText(run)).at("handshakes").at(0);
    CHECK(handshake.at("reason").get<std::string>() == each.reason);
    CHECK(handshake.at("accept").is_string());
    CHECK(handshake.at("distance").dump() == each.distance.dump());
    CHECK(decisionOnPage(run).at("accept").value("distance", Json()).dump() ==
          each.distance.dump());
    if (each.distance.is_null())
      CHECK_THAT(reportAsText(run, {}), !Has(": distance "));
    else
      CHECK_THAT(reportAsText(run, {}), Has(": distance " + each.distance.dump() + ", wanted 8"));
  }
}

TEST_CASE("no view shows bytes of our library as the caller's") {
  RunOptions options = under("ios15");
  options.traceLimit = pageTraceLimit;
  const Run run = runFiles(
      {{"a.m",
        R"(int main(void) { id e = [NSString stringWithFormat:@"a pot of tea for %d", 2]; })"}},
      Target::Arm64, options);
  const Json handshake = Json::parse(reportAsJsonText(run)).at("handshakes").at(0);
  REQUIRE_THAT(handshake.at("explanation").get<std::string>(), Has("The offer returns into"));
  CHECK(handshake.at("check").is_null());
  CHECK(decisionOnPage(run).at("check").is_null());
  CHECK_THAT(reportAsText(run, {}), !Has("  wanted   "));
}

TEST_CASE("no view shows a distance from our library to the program") {
  RunOptions options = under(GENERATE("ios15", "ios16"));
  options.traceLimit = pageTraceLimit;
  const Run run = runFiles({{"a.m", R"(@interface Shelf : NSObject @end
@implementation Shelf
- (id)item { return [NSObject new]; }
@end
int main(void) { id item = [[Shelf new] valueForKey:@"item"]; })"}},
                           Target::Arm64, options);
  const Json handshake = Json::parse(reportAsJsonText(run)).at("handshakes").at(0);
  REQUIRE(handshake.at("outcome").get<std::string>() == "pooled");
  CHECK(handshake.at("check").is_null());
  CHECK(handshake.at("distance").is_null());
  CHECK_THAT(reportAsText(run, {}), Has("into the system's code") && !Has(": distance "));
}

TEST_CASE("the text names a class of Swift's as Apple's runtime does, and JSON keeps its symbol") {
  const Run run = runFiles({{"a.m", R"(__attribute__((objc_runtime_name("_TtC4Shop6Basket")))
@interface Basket : NSObject @end
@implementation Basket @end
id make(void) { return [Basket new]; }
int main(void) { make(); })"}},
                           Target::Arm64, under("ios16"));
  CHECK_THAT(reportAsText(run, {}), Has("object 1 (Shop.Basket)"));
  CHECK_THAT(reportAsJsonText(run), Has(R"("_TtC4Shop6Basket")"));
  CHECK(displayClassName("_TtCs12_SwiftObject") == "Swift._SwiftObject");
  for (const char* kept : {"_TtCC4Shop6Basket4Item", "_TtC4Shop9Basket", "_TtC4Shop", "_TtC"})
    CHECK(displayClassName(kept) == kept);
}

TEST_CASE("the JSON writer makes each item only when it writes it, in lists within lists too") {
  JsonWriter writer;
  std::string text;
  std::vector<std::size_t> writtenBefore;
  const Json outer = writer.list(2, [&](std::size_t row) {
    return Json{{"cells", writer.list(3, [&, row](std::size_t column) {
                   writtenBefore.push_back(text.size());
                   return Json{{"number", 3 * row + column}, {"name", "\u009b"}};
                 })}};
  });
  writer.write({{"rows", outer}}, [&](std::string_view piece) { text += piece; });
  const Json whole = Json::parse(text);
  CHECK(text == whole.dump(2, ' ', true) + '\n');
  CHECK(whole.at("rows").at(1).at("cells").at(2).at("number").get<int>() == 5);
  REQUIRE(writtenBefore.size() == 6);
  CHECK(std::ranges::adjacent_find(writtenBefore, std::greater_equal()) == writtenBefore.end());
}

} // namespace
} // namespace elision::test
