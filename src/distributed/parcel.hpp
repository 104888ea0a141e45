#pragma once

// Values as bytes, between ranks that run the same program on the same kind of machine.

#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "distributed/team.hpp"

namespace otfmill::distributed {

/// Specialise it, with `static auto of(auto& value)` giving a `std::tie`, for a struct that holds lists or text.
template <class T>
struct Fields;

namespace parcel {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <class T>
concept List = requires(T list) {
  list.resize(list.size());
};

template <class T>
concept Optional = requires(T optional) {
  optional.has_value();
};

template <class T>
concept Map = requires {
  typename T::mapped_type;
};

template <class T>
void write(std::string& bytes, const T& value) {
  if constexpr (Plain<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (List<T>) {
    write(bytes, value.size());
    for (const auto& element : value) write(bytes, element);
  } else if constexpr (Optional<T>) {
    write(bytes, value.has_value());
    if (value) write(bytes, *value);
  } else if constexpr (Map<T>) {
    write(bytes, value.size());
    for (const auto& [key, mapped] : value) {
      write(bytes, key);
      write(bytes, mapped);
    }
  } else {
    std::apply([&](const auto&... field) { (write(bytes, field), ...); }, Fields<T>::of(value));
  }
}

template <class T>
T read(std::string_view& bytes) {
  T value{};
  if constexpr (Plain<T>) {
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (List<T>) {
    value.resize(read<std::size_t>(bytes));
    for (auto& element : value) element = read<std::remove_reference_t<decltype(element)>>(bytes);
  } else if constexpr (Optional<T>) {
    if (read<bool>(bytes)) value = read<typename T::value_type>(bytes);
  } else if constexpr (Map<T>) {
    for (auto left = read<std::size_t>(bytes); left > 0; --left) {
      const auto key = read<typename T::key_type>(bytes);
      value[key] = read<typename T::mapped_type>(bytes);
    }
  } else {
    std::apply([&]<class... Field>(Field&... field) { ((field = read<Field>(bytes)), ...); }, Fields<T>::of(value));
  }
  return value;
}

template <class T>
std::string pack(const T& value) {
  std::string bytes;
  write(bytes, value);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  return read<T>(bytes);
}

}  // namespace parcel

template <class First, class Second>
struct Fields<std::pair<First, Second>> {
  static auto of(auto& pair) { return std::tie(pair.first, pair.second); }
};

// The exchanges of `Team`, for values.

template <class T>
T broadcast(const Team& team, const T& leaders) {
  return parcel::unpack<T>(team.broadcast(team.leads() ? parcel::pack(leaders) : ""));
}

template <class T>
std::vector<T> gather(const Team& team, const T& own) {
  std::vector<T> values;
  for (const std::string& bytes : team.gather(parcel::pack(own))) values.push_back(parcel::unpack<T>(bytes));
  return values;
}

template <class T>
T scatter(const Team& team, const std::vector<T>& leaders) {
  std::vector<std::string> parcels;
  parcels.reserve(leaders.size());
  for (const T& value : leaders) parcels.push_back(parcel::pack(value));
  return parcel::unpack<T>(team.scatter(parcels));
}

}  // namespace otfmill::distributed
