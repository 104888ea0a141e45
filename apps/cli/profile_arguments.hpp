#pragma once

#include <string>

#include "cli/command.hpp"
#include "otfmill/profile.hpp"
#include "output/text_table.hpp"

namespace otfmill::cli {

/// What a profile takes in both programs: --by and --bins.
class ProfileArguments {
 public:
  /// Adds the options to the command.
  explicit ProfileArguments(Command& command);
  ProfileArguments(const ProfileArguments&) = delete;
  ProfileArguments& operator=(const ProfileArguments&) = delete;
  ~ProfileArguments() = default;

  [[nodiscard]] ProfileOptions options() const;
  [[nodiscard]] output::TextLayout text_layout(const table::Batch& profile) const;

 private:
  std::string by_ = "name";
  unsigned bins_ = 0;
};

}  // namespace otfmill::cli
