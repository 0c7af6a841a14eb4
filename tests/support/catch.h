// Catch2 under either major version.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace elision::test {

/// Joins each indented line to the one before it.
inline std::string unwrapped(std::string text) {
  for (std::size_t at = text.find("\n "); at != std::string::npos; at = text.find("\n ", at))
    text.replace(at, text.find_first_not_of(' ', at + 1) - at, " ");
  return text;
}

} // namespace elision::test

/// Also matches across the breaks of a wrapped paragraph, which move with the paths that it names.
inline auto Has(const std::string& part) {
  return Catch::Matchers::Predicate<std::string>(
      [part](const std::string& text) {
        return text.find(part) != std::string::npos ||
               elision::test::unwrapped(text).find(part) != std::string::npos;
      },
      "contains \"" + part + '"');
}
