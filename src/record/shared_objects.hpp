#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace otfmill::record {

/// Numbers what several ranks make together, such as communicators. Each member knows an object's `Origin` without
/// asking the others, and all make the objects of one origin in the same order.
template <class Id, class Origin>
class SharedObjects {
 public:
  struct Object {
    Origin origin;
    std::string name;  ///< The first that any member gave it.
  };

  void begin_process() { made_.clear(); }

  /// The process's next object of this origin.
  Id next(const Origin& origin, const std::string& name = "") {
    std::vector<Id>& siblings = ids_[origin];
    const std::size_t ordinal = made_[origin]++;
    if (ordinal == siblings.size()) {
      siblings.push_back({static_cast<std::uint32_t>(objects_.size())});
      objects_.push_back({origin, ""});
    }
    name_if_unnamed(siblings[ordinal], name);
    return siblings[ordinal];
  }

  void name_if_unnamed(Id id, const std::string& name) {
    if (objects_[id.value].name.empty()) objects_[id.value].name = name;
  }

  /// In the order of their ids.
  [[nodiscard]] const std::vector<Object>& all() const { return objects_; }

 private:
  std::map<Origin, std::vector<Id>> ids_;
  std::map<Origin, std::size_t> made_;
  std::vector<Object> objects_;
};

}  // namespace otfmill::record
