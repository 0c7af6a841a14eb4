// Articles print bare statements, bare methods and view controllers without their headers. This
// makes a program of them.
#pragma once

#include "elision/emulator/input/source/assumptions.h"

#include <optional>

namespace elision {

class Snippet {
public:
  /// None if the text has a `main`, or if clang's `errors` in it are not for want of a wrapper.
  /// Throws InputError if it leaves code out.
  static std::optional<Snippet> find(const std::string& path, std::string text,
                                     std::string_view errors);

  /// The user's text in its wrapper, with the user's line numbers.
  std::string program() const;
  bool addsMain() const { return !calls().empty(); }

  /// Declares what clang's errors miss. Returns whether there was any.
  bool declareMissing(std::string_view errors) { return assumptions_.learn(errors); }

  /// What was added and assumed, for the report.
  std::vector<std::string> notes() const;

private:
  Snippet(const std::string& path, const std::string& code)
      : path_(path), code_(code), assumptions_(path, code) {}

  std::string superclass() const;
  std::string calls() const;
  bool leavesWork() const;

  std::string path_;
  /// Of the whole text, as `codeOnly` gives it.
  std::string code_;
  Assumptions assumptions_;
  /// The text in three parts, each with directives that keep its line numbers.
  std::string definitions_;
  std::string methods_;
  std::string statements_;
  /// The statements mention `self`, or return an object.
  bool usesSelf_ = false;
  bool returnsObject_ = false;
  bool hadRemarks_ = false;
  /// The methods that take nothing and that nothing calls, as "- name".
  std::vector<std::string> roots_;
};

} // namespace elision
