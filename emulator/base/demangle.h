// Symbols as people write them.
#pragma once

#include <string>
#include <string_view>

namespace elision {

/// A symbol of C++ or Rust as people write it: "ns::make(int)", "binding::date::now". The symbol
/// may have the underscore of a C name or not. Any other name, Swift's too, comes back as it is.
std::string demangle(std::string_view symbol);

/// The same for a report, in which Swift's symbols have names too. Several can have one name, so
/// it identifies nothing.
std::string displayName(std::string_view symbol);

/// "Shop.Basket" for `_TtC4Shop6Basket`, as Apple's runtime shows a class of Swift's that is nested
/// in nothing. Any other name comes back as it is.
std::string displayClassName(std::string_view name);

} // namespace elision
