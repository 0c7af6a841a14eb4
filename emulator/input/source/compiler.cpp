#include "elision/emulator/input/source/compiler.h"

#include "elision/emulator/base/files.h"
#include "elision/emulator/input/source/clang.h"
#include "elision/emulator/input/source/declarations.h"
#include "elision/emulator/input/source/flags.h"
#include "elision/emulator/input/source/snippet.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/macho/macho.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace elision {
namespace {

/// An object may hold ARM and Thumb alike.
bool isSameProcessor(Target one, Target other) {
  return one == other || (info(one).family == Family::Arm && info(other).family == Family::Arm);
}

/// What to try, after clang's errors.
std::string adviceAfter(const std::string& errors, const Clang& clang, Headers headers) {
  static const llvm::Regex foundationName(
      "error: .*((undeclared [a-z]+|undeclared library function|unknown type name|"
      "unknown receiver|interface declaration for|protocol declaration for|@interface for|"
      "object of type|undeclared function|class message|forward class object|receiver) "
      "'(NS|CF|objc_|class_|dispatch_)|no known class method|expected a type|"
      "'[^']*\\.h' file not found)",
      llvm::Regex::Newline);
  static const llvm::Regex compilersFunction(
      "undeclared [a-z ]*'_?objc_[a-zA-Z]*([rR]etain|elease)");
  if (errors.find("ARC forbids") != std::string::npos)
    return "\nA file that counts references by hand says so with this line: // -fno-objc-arc";
  if (headers == Headers::Builtin && compilersFunction.match(errors))
    return "\nA compiler calls that function by itself. To call it by hand, add this line: "
           "#import <objc/objc-internal.h>";
  static const llvm::Regex undeclared("error: call to undeclared function '([A-Za-z0-9_]+)'");
  if (llvm::SmallVector<llvm::StringRef> parts;
      undeclared.match(errors, &parts) &&
      std::ranges::any_of(guestHeaders(), [&](const EmbeddedFile& header) {
        return countWord(header.content, parts[1]) > 0;
      }))
    if (const std::string imports = importsFor(parts[1]); !imports.empty())
      return fmt::format("\nTo declare {}, add this line: {}", parts[1].str(),
                         imports.substr(0, imports.find('\n')));
  std::string advice;
  if (clang.confinement() && errors.find("file not found") != std::string::npos)
    advice = fmt::format("\nThe file may be out of reach: {}.", clang.confinement()->rule());
  if (headers == Headers::Builtin && foundationName.match(errors))
    advice += "\nThe built-in headers declare only what elision models. For the rest of Foundation "
              "and the C library, use --headers gnustep; what it adds gets stand-ins.";
  return advice;
}

std::vector<std::string> warningsIn(llvm::StringRef said) {
  constexpr std::size_t mostShown = 20;
  std::vector<std::string> warnings;
  std::size_t count = 0;
  for (const llvm::StringRef line : llvm::split(said, '\n'))
    if (const auto [place, warning] = line.split("warning: ");
        !warning.empty() && !line.starts_with(" ") && ++count <= mostShown)
      warnings.push_back(fmt::format("{}clang gave a warning: {}", place.str(), warning.str()));
  if (count > mostShown)
    warnings.push_back(fmt::format("clang gave {} more warnings.", count - mostShown));
  return warnings;
}

/// Drops the fences of Markdown, and turns `@import`, which needs an SDK's modules, into `#import`.
std::string withoutPageMarks(llvm::StringRef text) {
  static const llvm::Regex moduleImport("^@import ([A-Za-z]+);");
  static const llvm::Regex fence("^```[-+A-Za-z]*\r?$");
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    lines.push_back(line.starts_with("```") && fence.match(line) ? ""
                    : line.starts_with("@import") ? moduleImport.sub("#import <\\1/\\1.h>", line)
                                                  : line.str());
  return llvm::join(lines, "\n");
}

std::vector<std::string> codeFlags(Language language, Target target, const BuildOptions& options) {
  std::vector<std::string> flags = targetFlags(target, options.runtime);
  // clang then calls only the runtime functions that the user's deployment version has.
  if (namesTarget(options.clangFlags))
    std::erase_if(flags,
                  [](const std::string& flag) { return flag.starts_with("-fobjc-runtime="); });
  flags.push_back("-O" + options.optimisation);
  if (language == Language::Ir)
    flags.emplace_back("-Wno-override-module");
  else
    flags.insert(flags.end(), {"-fobjc-arc", "-fblocks", "-gline-tables-only",
                               "-fdebug-default-version=4", "-Wno-unicode-whitespace"});
  flags.insert(flags.end(), options.clangFlags.begin(), options.clangFlags.end());
  return flags;
}

SubprocessResult compileSnippet(const Clang& clang, Snippet& snippet) {
  constexpr int mostRounds = 8;
  SubprocessResult result = clang.compile(snippet.program());
  for (int round = 1; round < mostRounds && snippet.declareMissing(result.err); ++round)
    result = clang.compile(snippet.program());
  return result;
}

bool countsByHand(const std::string& errors) {
  return errors.find("ARC forbids explicit message send") != std::string::npos;
}

/// They are read later if at all, so they keep a copy of all that clang needs.
std::shared_ptr<Declarations> declarationsOf(const InputFile& file, Language language,
                                             const std::vector<std::string>& flags,
                                             BuildOptions options, const std::string& program) {
  options.cancelled = nullptr;
  return std::make_shared<Declarations>([=]() -> std::string {
    try {
      return Clang(file, language, flags, options).dumpTree(program).out;
    } catch (const InputError&) {
      // The tree is too large. Stand-ins then go by the caller's instructions alone.
      return "";
    }
  });
}

/// The unit's `object` is whatever clang wrote.
Unit runClang(const InputFile& file, Target target, const BuildOptions& options) {
  const Language language = languageOf(file).value_or(Language::ObjectiveC);
  const bool isIr = language == Language::Ir;
  if (const std::optional<Target> own = targetOfIr(file); own && !isSameProcessor(*own, target))
    throw InputError(file.path, fmt::format("this IR is for {}, not for {}", info(*own).name,
                                            info(target).name));
  Unit unit{file.path, isIr ? Origin::Object : Origin::Source, target};
  std::string text = asUtf8(file.content);
  if (text.starts_with("\ufeff"))
    text.erase(0, 3);
  // clang takes a lone CR for the end of a line, and our own reading of the text must agree.
  for (std::size_t at = 0; !isIr && at < text.size(); ++at)
    if (text[at] == '\r' && text[at + 1] != '\n')
      text[at] = '\n';

  std::vector<std::string> flags = codeFlags(language, target, options);
  if (const auto asked = isIr ? std::vector<std::string>() : flagsAskedBy(file); !asked.empty()) {
    flags.insert(flags.end(), asked.begin(), asked.end());
    unit.notes.push_back(
        fmt::format("{} asked to be compiled with {}.", file.path, fmt::join(asked, " ")));
  }
  std::optional<Clang> clang(std::in_place, file, language, flags, options);
  const std::string code = isIr ? text : withoutPageMarks(text);
  std::string program = isIr ? code : lineDirective(1, file.path) + code;
  SubprocessResult result = clang->compile(program);
  // libc++ slows a compile and takes many names, so only a file that asks for it gets it.
  if (language == Language::ObjectiveCxx && options.headers != Headers::None &&
      lacksCxxHeader(result.err)) {
    flags.emplace_back(libcxxFlag);
    result = clang.emplace(file, language, flags, options).compile(program);
  }
  if (std::optional<Snippet> snippet =
          result.succeeded() || isIr || options.headers == Headers::None
              ? std::nullopt
              : Snippet::find(file.path, code, result.err)) {
    result = compileSnippet(*clang, *snippet);
    // An article has no build settings. Flags that the user gave come later, and so win.
    if (countsByHand(result.err)) {
      flags.insert(std::ranges::find(flags, "-fobjc-arc") + 1, {"-fno-objc-arc", "-fobjc-weak"});
      result = compileSnippet(Clang(file, language, flags, options), *snippet);
      unit.notes.push_back(
          fmt::format("{} counts references by hand, so it was compiled without ARC.", file.path));
    }
    program = snippet->program();
    unit.hasAddedMain = snippet->addsMain();
    std::ranges::move(snippet->notes(), std::back_inserter(unit.notes));
  }
  if (!result.succeeded())
    throw InputError(file.path, "clang could not compile it:\n" +
                                    llvm::StringRef(result.err).rtrim().str() +
                                    adviceAfter(result.err, *clang, options.headers));
  if (result.out.empty())
    throw InputError(file.path, options.clang + " wrote no object file");

  unit.object = std::move(result.out);

  std::ranges::move(warningsIn(result.err), std::back_inserter(unit.notes));
  if (isIr)
    return unit;
  unit.source = std::move(text);
  unit.declarations = declarationsOf(file, language, flags, options, program);
  return unit;
}

} // namespace

Unit compile(const InputFile& file, Target target, const BuildOptions& options) {
  Unit unit = runClang(file, target, options);
  if (const Target made = macho::read(file.path, unit.object).target;
      !isSameProcessor(made, target))
    unit.target = made;
  return unit;
}

std::string compileToIr(const InputFile& file, Target target, BuildOptions options) {
  options.clangFlags.insert(options.clangFlags.end(), {"-S", "-emit-llvm", "-g0"});
  return runClang(file, target, options).object;
}

} // namespace elision
