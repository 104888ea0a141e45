#include "jobs/moves.hpp"

#include <cstdio>

#include "output/staging.hpp"

namespace otfmill::jobs {

Moves::~Moves() {
  // An error is on its way to the user already, and a second one could not be mended here.
  for (; !done_.empty(); done_.pop_back())
    static_cast<void>(std::rename(done_.back().second.c_str(), done_.back().first.c_str()));
}

void Moves::move(const std::string& from, const std::string& to) {
  output::move_path(from, to);
  done_.emplace_back(from, to);
}

}  // namespace otfmill::jobs
