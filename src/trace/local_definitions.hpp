#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "trace/archive.hpp"

namespace otfmill::trace {

constexpr const char* loss_without_local_definitions = "the location's events, whose names and times would be wrong";

/// What makes one location's events global: its mapping tables and its clock offsets.
class LocalDefinitions {
 public:
  /// For a location that has no file of definitions: ids and times stay as they are.
  explicit LocalDefinitions(const Archive& archive, bool tolerates_damage = false)
      : archive_(&archive), tolerates_damage_(tolerates_damage || archive.salvage()) {}

  /// Reads the location's file, and shows each record to `on_record` if that is given. Returns false if the file is
  /// damaged and that is tolerated, as when salvaging: without it the events would get wrong names and times.
  bool read(const Location& location, Findings& findings,
            const std::function<void(const format::Record&)>& on_record = {});

  [[nodiscard]] const ClockCorrection& correction() const { return correction_; }

  [[nodiscard]] std::uint64_t global_id(IdSpace space, std::uint64_t local) const {
    const auto index = static_cast<std::size_t>(space);
    if (index >= mappings_.size() || !mappings_[index]) return local;
    return mappings_[index]->apply(local) & format::undefined_id(space);
  }

  /// Indices of `Regions` for the small local ids; `IdIndex<>::absent` where that needs a closer look.
  [[nodiscard]] std::span<const std::uint32_t> region_indices() const {
    return region_indices_.empty() ? archive_->regions().defined_by_id().dense() : region_indices_;
  }

  void make_global(const format::RecordType& type, format::Record& event) const;
  void make_global(std::vector<AttributeValue>& attributes) const;

 private:
  struct Mapping {
    std::vector<std::uint64_t> dense;  ///< For the local ids 0, 1, 2 and so on.
    std::vector<IdMapping> sparse;     ///< For the rest, sorted.

    [[nodiscard]] std::uint64_t apply(std::uint64_t local) const {
      return local < dense.size() ? dense[local] : apply_sparse(local);
    }
    [[nodiscard]] std::uint64_t apply_sparse(std::uint64_t local) const;
  };

  bool add_mapping(const format::Record& table);
  void index_regions(const Mapping& mapping);

  const Archive* archive_;
  bool tolerates_damage_;
  std::array<std::optional<Mapping>, format::mapping_type_count> mappings_;
  std::vector<std::uint32_t> region_indices_;
  ClockCorrection correction_;
};

/// What the locations' own files of definitions say about one that is missing.
enum class LocalFiles : std::uint8_t {
  absent,  ///< There are none.
  idle,    ///< None has a mapping table or a clock offset.
  needed,
};

LocalFiles survey_local_files(const Archive& archive);

}  // namespace otfmill::trace
