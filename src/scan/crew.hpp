#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/parcel.hpp"

namespace otfmill::scan {

/// The MPI ranks that share a scan, as consumers see them between passes. This class itself is a crew of one. All ranks
/// must make the same calls in the same order.
class Crew {
 public:
  virtual ~Crew() = default;

  /// Sends each rank its parcel, and gives those that the ranks have sent to this one.
  virtual std::vector<std::string> exchange(std::vector<std::string> parcels) { return parcels; }

  template <class T>
  std::vector<T> exchange_values(const std::vector<T>& values) {
    std::vector<std::string> parcels;
    parcels.reserve(size);
    for (const T& value : values) parcels.push_back(base::pack(value));
    return unpack_all<T>(exchange(std::move(parcels)));
  }
  /// The leader gets each rank's value, and the others nothing.
  template <class T>
  std::vector<T> gather(T value) {
    if (size == 1) return std::vector<T>(std::make_move_iterator(&value), std::make_move_iterator(&value + 1));
    std::vector<std::string> parcels(size);
    parcels[0] = base::pack(value);
    parcels = exchange(std::move(parcels));
    return leads() ? unpack_all<T>(parcels) : std::vector<T>();
  }
  bool any(bool flag) { return std::ranges::count(exchange_values(std::vector<char>(size, flag ? 1 : 0)), 1) > 0; }

  [[nodiscard]] bool leads() const { return rank == 0; }
  /// The rank that reads a location in the current pass; the leader if none does.
  [[nodiscard]] std::size_t reader_of(std::uint32_t location) const {
    return location < readers.size() ? readers[location] : 0;
  }

  std::size_t rank = 0;
  std::size_t size = 1;
  std::vector<std::uint32_t> readers;

 private:
  template <class T>
  static std::vector<T> unpack_all(const std::vector<std::string>& parcels) {
    std::vector<T> values;
    values.reserve(parcels.size());
    for (const std::string& parcel : parcels) values.push_back(base::unpack<T>(parcel));
    return values;
  }
};

}  // namespace otfmill::scan
