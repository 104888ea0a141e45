#pragma once

#include <string>
#include <utility>
#include <vector>

namespace otfmill::jobs {

/// Renames that happen all or not at all: unless `keep` is called, they are undone.
class Moves {
 public:
  Moves() = default;
  Moves(const Moves&) = delete;
  Moves& operator=(const Moves&) = delete;
  ~Moves();

  void move(const std::string& from, const std::string& to);
  void keep() { done_.clear(); }

 private:
  std::vector<std::pair<std::string, std::string>> done_;
};

}  // namespace otfmill::jobs
