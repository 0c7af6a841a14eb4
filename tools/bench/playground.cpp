#include "elision/tools/bench/playground.h"

#include "elision/emulator/base/files.h"
#include "elision/emulator/input_error.h"
#include "elision/tools/bench/loops.h"
#include "elision/tools/bench/timing.h"

#include <httplib.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Program.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace elision {
namespace {

std::string awaitAddress(const std::string& printed) {
  constexpr int tries = 1000;
  for (int turn = 0; turn < tries; ++turn) {
    if (const std::string text = readFile(printed); text.ends_with('\n'))
      return text.substr(0, text.size() - 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw InputError("the playground printed no address");
}

} // namespace

void timePlayground() {
  const WorkFolder folder;
  const std::string printed = folder.write("address.txt", "");
  const std::optional<llvm::StringRef> streams[] = {"", printed, ""};
  const llvm::sys::ProcessInfo server =
      llvm::sys::ExecuteNoWait(ELISION_PROGRAM, {"elision", "serve"}, std::nullopt, streams);
  if (server.Pid == llvm::sys::ProcessInfo::InvalidPid)
    throw InputError(ELISION_PROGRAM, "cannot be started");
  const auto ending = llvm::make_scope_exit([&] {
    kill(server.Pid, SIGTERM);
    llvm::sys::Wait(server, std::nullopt);
  });
  const std::string address = awaitAddress(printed);
  httplib::Client client(address.substr(0, address.rfind('/')));
  client.set_tcp_nodelay(true);

  const auto time = [&](std::string_view work, const std::string& name, const std::string& text) {
    const nlohmann::json file{{"name", name}, {"text", text}};
    const std::string program = nlohmann::json{{"files", nlohmann::json::array({file})}}.dump();
    const CommandLine baseline{ELISION_PROGRAM, "run", folder.write(name, text)};
    const auto ask = [&] {
      const httplib::Result answer =
          client.Post("/run" + address.substr(address.find('?')), program, "application/json");
      if (!answer || !answer->body.starts_with(R"({"parts")"))
        throw InputError(name, "the playground did not run it");
    };
    report(work, "elision run", timeInTurns(20, ask, [&] { execute(baseline); }));
  };
  time("playground, small listing", "small.s", loopText(Target::Arm64, 1));
  time("playground, small source", "small.m",
       R"(int main(void) { NSLog(@"%@", [NSMutableArray array]); })");
}

} // namespace elision
