// A TOML file, read so that every error names its line and no key goes unnoticed.
#pragma once

#include "elision/emulator/input.h"
#include "elision/emulator/input_error.h"

#include <toml++/toml.h>

namespace elision::document {

/// Throws InputError.
toml::table parse(const InputFile& file);

class Value {
public:
  Value(const std::string& path, std::string key, const toml::node& node)
      : path_(&path), key_(std::move(key)), node_(&node) {}

  unsigned line() const { return node_->source().begin.line; }
  [[noreturn]] void fail(const std::string& cause) const;

  bool isNumber() const { return node_->is_integer(); }
  std::uint64_t number() const;
  bool boolean() const;
  std::string text() const;
  /// Its index among `words`, whatever its case.
  std::size_t choice(std::span<const std::string_view> words) const;
  /// Hands its text to `parse`, and adds the line to any error.
  auto parsed(auto&& parse) const {
    const std::string word = text();
    return located([&] { return parse(word); });
  }
  auto located(auto&& act) const -> decltype(act()) {
    try {
      return act();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  std::vector<Value> list() const;
  /// A list that is not empty, or one item that stands for it.
  std::vector<Value> oneOrMore() const;
  /// The members of a table, with their keys.
  std::vector<std::pair<std::string, Value>> members() const;

private:
  [[noreturn]] void failAsNot(std::string_view wanted) const;

  const std::string* path_;
  std::string key_;
  const toml::node* node_;
};

class Table {
public:
  /// Refuses any key but the `known`, whose case does not matter.
  Table(const Value& value, std::span<const std::string_view> known);

  const Value& whole() const { return whole_; }
  std::optional<Value> find(std::string_view key) const;
  Value require(std::string_view key) const;

private:
  Value whole_;
  std::vector<std::pair<std::string, Value>> members_;
};

} // namespace elision::document
