#pragma once

#include <string>

namespace otfmill::cli {

/// Opens an address in the desktop's browser, if there is a desktop. Other users can read command lines, so the browser
/// gets a private file that leads on to the address.
class BrowserLaunch {
 public:
  BrowserLaunch() = default;
  BrowserLaunch(const BrowserLaunch&) = delete;
  BrowserLaunch& operator=(const BrowserLaunch&) = delete;
  ~BrowserLaunch() { remove_file(); }

  /// A failure is only a warning.
  void open(const std::string& address);
  /// For when the browser has arrived.
  void remove_file() const;

 private:
  std::string path_;
};

}  // namespace otfmill::cli
