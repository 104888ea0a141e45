#pragma once

#include <string>

namespace otfmill::base {

/// A library that only some jobs need, so that the others neither load it nor require it. It stays loaded.
class SharedLibrary {
 public:
  /// Throws `UnsupportedError`, which says that `purpose` needs the library.
  SharedLibrary(const char* file_name, std::string purpose);

  /// Use it through `OTFMILL_FUNCTION_OF`.
  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;
  [[noreturn]] void fail() const;

  std::string purpose_;
  void* handle_;
};

}  // namespace otfmill::base

/// Declares a pointer to the library's function `name`, with the name and the type that its header gives it.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define OTFMILL_FUNCTION_OF(library, name) decltype(::name)* name = (library).function<decltype(::name)>(#name)
