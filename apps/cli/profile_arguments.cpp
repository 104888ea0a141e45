#include "cli/profile_arguments.hpp"

#include <algorithm>

namespace otfmill::cli {
namespace {

/// In the order of `ProfileBy`.
std::vector<std::string> profile_by_words() { return {"name", "process", "thread", "path"}; }

}  // namespace

ProfileArguments::ProfileArguments(Command& command) {
  command.option("--by", &by_, "", "What to have a row for; path gives the call tree (default: name)")
      .one_of(profile_by_words());
  command.option("--bins", &bins_, "N", "Split the time into N equal bins");
}

ProfileOptions ProfileArguments::options() const {
  const std::vector<std::string> words = profile_by_words();
  return {static_cast<ProfileBy>(std::find(words.begin(), words.end(), by_) - words.begin()), bins_};
}

output::TextLayout ProfileArguments::text_layout(const table::Batch& profile) const {
  output::TextLayout layout{.hidden = {"paradigm", "rank", "node", "parent", "depth"},
                            .sections = {"bin", "start_ns", "end_ns", "location", "process", "thread"}};
  const bool tree = options().by == ProfileBy::path;
  if (tree) layout.tree_weight = "inclusive_ns";
  // One column for each counter keeps the lines short.
  for (const table::ColumnSchema& column : profile.schema->columns) {
    if (column.name.ends_with(tree ? "_self" : "_inclusive")) layout.hidden.push_back(column.name);
  }
  return layout;
}

}  // namespace otfmill::cli
