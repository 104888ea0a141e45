#pragma once

// Values as bytes, between processes that run the same program on the same kind of machine.
// A struct that holds lists or text names its members: `static auto fields(auto& it) { return std::tie(it.a, it.b); }`.

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace otfmill::base {
namespace parcel {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <class T>
concept List = requires(T list) {
  list.resize(list.size());
};

template <class T>
concept PlainList = List<T> && Plain<std::remove_pointer_t<decltype(std::declval<T>().data())>>;

template <class T>
void write(std::string& bytes, const T& value) {
  const auto write_all = [&](const auto&... field) { (write(bytes, field), ...); };
  if constexpr (Plain<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply(write_all, T::fields(value));
  } else if constexpr (PlainList<T>) {
    write(bytes, value.size());
    if (!value.empty()) bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof *value.data());
  } else if constexpr (requires { value.begin(); }) {
    write(bytes, value.size());
    for (const auto& element : value) write(bytes, element);
  } else if constexpr (requires { value.has_value(); }) {
    write(bytes, value.has_value());
    if (value) write(bytes, *value);
  } else {
    std::apply(write_all, value);
  }
}

inline void read_bytes(std::string_view& bytes, void* to, std::size_t size) {
  if (size > 0) std::memcpy(to, bytes.data(), size);
  bytes.remove_prefix(size);
}

template <class T>
T read(std::string_view& bytes) {
  T value{};
  const auto read_all = [&]<class... Field>(Field&... field) { ((field = read<Field>(bytes)), ...); };
  if constexpr (Plain<T>) {
    read_bytes(bytes, &value, sizeof value);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply(read_all, T::fields(value));
  } else if constexpr (PlainList<T>) {
    value.resize(read<std::size_t>(bytes));
    read_bytes(bytes, value.data(), value.size() * sizeof *value.data());
  } else if constexpr (List<T>) {
    value.resize(read<std::size_t>(bytes));
    for (auto& element : value) read_all(element);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (auto left = read<std::size_t>(bytes); left > 0; --left) read_all(value[read<typename T::key_type>(bytes)]);
  } else if constexpr (requires { value.has_value(); }) {
    if (read<bool>(bytes)) value = read<typename T::value_type>(bytes);
  } else {
    std::apply(read_all, value);
  }
  return value;
}

}  // namespace parcel

template <class T>
std::string pack(const T& value) {
  std::string bytes;
  parcel::write(bytes, value);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  return parcel::read<T>(bytes);
}

}  // namespace otfmill::base
