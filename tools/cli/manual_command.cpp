// The manual page, made from the commands' own descriptions.
#include "elision/tools/cli/commands.h"
#include "elision/tools/report/terminal.h"

#include <fmt/format.h>

namespace elision {
namespace {

/// roff would set a plain hyphen as a dash, which nobody can paste into a shell.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '-' ? std::string_view("\\-") : std::string_view(&letter, 1);
  return escaped;
}

constexpr std::string_view manualOpening = R"(.TH ELISION 1 "" elision "User Commands"
.SH NAME
elision \- replay Objective-C returns and explain what reached the autorelease pool
.SH SYNOPSIS
)";

constexpr std::string_view manualDescription = R"(.SH DESCRIPTION
.B elision
executes a caller and a callee for arm64, ARM, Thumb, x86-64 or i386 against a model of one release
of Apple's runtime. For each returned object it says whether the autorelease was elided, by which
rule, and which instruction is at fault if it was not.
.PP
A
.I FILE
is assembly, a listing pasted from a debugger or a disassembler, a Mach-O object or Objective-C
source;
.B \-
is standard input. A
.I SCENARIO
is a name from
.B elision list
or a folder with a scenario.toml, followed by
.BI : variant
to choose one. Flags after
.B \-\-
go to clang.
)";

constexpr std::string_view manualEnding = R"(.SH EXIT STATUS
.TP
0
It ran and nothing is wrong. A pooled object is not wrong.
.TP
1
An expectation failed, or the program has a memory problem.
.TP
2
Bad usage or bad input.
.TP
3
The program faulted or reached a limit, or the run was interrupted.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Unless it is empty, no colour is used, even on a terminal.
.SH EXAMPLES
.nf
elision run intact \-\-target thumb \-\-runtime ios9
elision matrix demo.m \-\-target arm64
elision compare intact \-\-runtime ios15,ios16
elision scan Shop.app \-\-fail\-on broken
.fi
.SH SEE ALSO
The full manual is installed under
.IR share/doc/elision .
)";

std::string manualPage() {
  std::string synopsis;
  std::string sections;
  for (const Command& command : allCommands()) {
    synopsis += fmt::format(".B elision {}\n{}{}\n.br\n", command.name,
                            command.flags.empty() ? "\\&" : "[flags] ", roff(command.operands));
    sections += fmt::format(".SS {}\n{}.\n", command.name, roff(command.help));
    for (const Flag& flag : command.flags)
      sections += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(flag.name),
                              roff(flag.value), roff(flag.help));
  }
  return fmt::format("{}{}.B elision \\-\\-version\n{}.SH COMMANDS\n{}{}", manualOpening, synopsis,
                     manualDescription, sections, manualEnding);
}

} // namespace

Command manualCommand() {
  return {"manual", "", "Print the manual page, for man -l -", {}, [](const Arguments&) {
            print(manualPage());
            return ExitStatus::Fine;
          }};
}

} // namespace elision
