#include "elision/emulator/base/demangle.h"

#include "elision/emulator/base/swift_symbol.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <cmath>
#include <utility>

namespace elision {
namespace {

/// A mangled name refers back to its own parts, as `S1_` or `B4_`. Every three such references can
/// triple what it stands for, and LLVM sets no bound.
bool mayBeHuge(llvm::StringRef symbol) {
  constexpr double largest = 1 << 26;
  const llvm::StringRef markers = symbol.starts_with("_R") ? "B" : "ST";
  int references = 0;
  for (std::size_t end = symbol.find('_', 1); end != llvm::StringRef::npos;
       end = symbol.find('_', end + 1))
    references +=
        symbol.take_front(end).take_back(3).find_first_of(markers) != llvm::StringRef::npos;
  return static_cast<double>(symbol.size()) * std::pow(3, references / 3.0) > largest;
}

/// Rust's older scheme is that of C++, with a hash as the last part and escapes for punctuation.
std::string tidyRust(llvm::StringRef name) {
  constexpr std::pair<llvm::StringRef, llvm::StringRef> escapes[] = {
      {"::_$", "::"}, {"..", "::"},  {"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("},
      {"$RP$", ")"},  {"$RF$", "&"}, {"$BP$", "*"}, {"$C$", ","},  {"$SP$", "@"}};
  std::string tidy;
  name = name.drop_front(name.starts_with("_$") ? 1 : 0);
  while (!name.empty()) {
    const auto* escape =
        std::ranges::find_if(escapes, [&](const auto& row) { return name.starts_with(row.first); });
    if (unsigned char letter = 0; name.starts_with("$u") && name.substr(4).starts_with("$") &&
                                  !name.substr(2, 2).getAsInteger(16, letter)) {
      tidy += static_cast<char>(letter);
      name = name.drop_front(5);
    } else if (escape != std::end(escapes)) {
      tidy += escape->second;
      // The dollar after an underscore begins the next escape.
      name = name.drop_front(escape == escapes ? 3 : escape->first.size());
    } else {
      tidy += name.front();
      name = name.drop_front();
    }
  }
  return tidy;
}

} // namespace

std::string demangle(std::string_view symbol) {
  llvm::StringRef mangled = symbol;
  if (mangled.starts_with("__R") ||
      (mangled.starts_with("__") && mangled.ltrim('_').starts_with("Z") &&
       mangled.find('Z') % 2 == 0))
    mangled = mangled.drop_front();
  std::string name;
  if (!mangled.starts_with("_") || mayBeHuge(mangled) || !llvm::nonMicrosoftDemangle(mangled, name))
    return std::string(symbol);
  // What follows a space is a suffix such as "(.llvm.123)".
  const auto [path, hash] = llvm::StringRef(name).split(' ').first.rsplit("::h");
  return hash.size() == 16 && llvm::all_of(hash, llvm::isHexDigit) ? tidyRust(path) : name;
}

std::string displayClassName(std::string_view name) {
  llvm::StringRef rest = name;
  const auto takeWord = [&rest] {
    std::size_t size = 0;
    const bool fits = !rest.consumeInteger(10, size) && size <= rest.size();
    return fits ? std::exchange(rest, rest.drop_front(size)).take_front(size) : "";
  };
  if (!rest.consume_front("_TtC"))
    return std::string(name);
  const llvm::StringRef module = rest.consume_front("s") ? "Swift" : takeWord();
  const llvm::StringRef cls = takeWord();
  return module.empty() || cls.empty() || !rest.empty() ? std::string(name)
                                                        : module.str() + '.' + cls.str();
}

std::string displayName(std::string_view symbol) {
  std::optional<SwiftSymbol> swift = readSwiftSymbol(symbol);
  return swift ? std::move(swift->name) : demangle(symbol);
}

} // namespace elision
