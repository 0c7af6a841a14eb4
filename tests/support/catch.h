// Catch2 under either major version.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>

inline auto Has(const std::string& text) {
  return Catch::Matchers::ContainsSubstring(text);
}
#else
#include <catch2/catch.hpp>

inline auto Has(const std::string& text) {
  return Catch::Matchers::Contains(text);
}
#endif
