// Shell completion, made from the commands' own descriptions. Only the program's own words go into
// a script: names of commands, flags, choices and scenarios.
#include "elision/emulator/input_error.h"
#include "elision/scenarios/catalog.h"
#include "elision/tools/cli/commands.h"
#include "elision/tools/report/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace elision {
namespace {

std::vector<std::string> operandChoices(const Command& command) {
  if (command.name == "completion")
    return {"bash", "zsh", "fish"};
  return command.takesScenarios ? catalogNames() : std::vector<std::string>{};
}

/// One `case` over "command previous-word" that sets `words`. It is the same in bash and zsh.
std::string wordsByContext() {
  std::vector<std::string> names{"--help", "--version"};
  std::string cases;
  for (const Command& command : allCommands()) {
    names.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    for (const Flag& flag : command.flags) {
      flags.push_back(flag.name);
      if (!flag.value.empty())
        cases += fmt::format("    '{} {} '*) offered='{}' files={} ;;\n", command.name, flag.name,
                             fmt::join(flag.choices, " "), flag.choices.empty() ? 1 : 0);
    }
    cases +=
        fmt::format("    '{0} '*' -') offered='{1}' files=0 ;;\n"
                    "    '{0} '*) offered='{2}' files=1 ;;\n",
                    command.name, fmt::join(flags, " "), fmt::join(operandChoices(command), " "));
  }
  return fmt::format("  case $context in\n{}    *) offered='{}' files=0 ;;\n  esac\n", cases,
                     fmt::join(names, " "));
}

std::string bashCompletion() {
  return R"(_elision() {
  local current=${COMP_WORDS[COMP_CWORD]} context= offered files
  ((COMP_CWORD > 1)) && context="${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} ${current:0:1}"
)" + wordsByContext() +
         R"(  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current"; ((files)) && compgen -f -- "$current")
}
complete -o filenames -F _elision elision
)";
}

std::string zshCompletion() {
  return R"(#compdef elision
  local context= offered files
  ((CURRENT > 2)) && context="$words[2] $words[CURRENT-1] $PREFIX[1]"
)" + wordsByContext() +
         R"(  compadd -- ${=offered}
  ((files)) && _files
  ((compstate[nmatches]))
)";
}

std::string fishCompletion() {
  std::string script;
  for (const Command& command : allCommands()) {
    const std::string within =
        fmt::format("complete -c elision -n '__fish_seen_subcommand_from {}'", command.name);
    script += fmt::format("complete -c elision -n __fish_use_subcommand -f -a {}\n{} -a '{}'\n",
                          command.name, within, fmt::join(operandChoices(command), " "));
    for (const Flag& flag : command.flags) {
      const bool isLong = flag.name.starts_with("--");
      script += fmt::format(
          "{} -{} {}{}\n", within, isLong ? 'l' : 's', flag.name.substr(isLong ? 2 : 1),
          flag.value.empty()     ? ""
          : flag.choices.empty() ? " -r"
                                 : fmt::format(" -x -a '{}'", fmt::join(flag.choices, " ")));
    }
  }
  return script;
}

} // namespace

Command completionCommand() {
  return {"completion",
          "bash|zsh|fish",
          "Print the completion script for a shell",
          {},
          [](const Arguments& arguments) {
            const std::string shell = arguments.operands.size() == 1 ? arguments.operands[0] : "";
            if (shell != "bash" && shell != "zsh" && shell != "fish")
              throw InputError("completion takes one of bash, zsh, fish");
            print(shell == "bash"  ? bashCompletion()
                  : shell == "zsh" ? zshCompletion()
                                   : fishCompletion());
            return ExitStatus::Fine;
          }};
}

} // namespace elision
