#include "base/names_shown.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <unordered_map>

#include "base/text.hpp"

namespace otfmill::base {
namespace {

/// A symbol's `S_`, `S0_`, `T_` and so on stand for earlier parts of it, and `Dp` repeats one.
std::size_t back_references(std::string_view symbol) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    const std::string_view rest = symbol.substr(at, 4);
    const std::size_t end = rest.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const bool refers = (rest[0] == 'S' || rest[0] == 'T') && end != std::string_view::npos && rest[end] == '_';
    count += refers || rest.starts_with("Dp") ? 1 : 0;
  }
  return count;
}

/// The names of templates and of sensors often differ only at their ends.
std::string without_middle(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (starts_character(text[i])) starts.push_back(i);
  }
  if (starts.size() <= most) return text;
  constexpr std::size_t tail = 12;
  return text.substr(0, starts[most - tail - 3]) + "..." + text.substr(starts[starts.size() - tail]);
}

/// From FNV-1a. The report's page has the same.
std::string hash_tag(std::string_view text) {
  std::uint32_t hash = 2166136261;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619;
  return fmt::format(" #{:06x}", hash & 0xffffffU);
}

template <class Relabel>
void relabel_alike(std::vector<std::string>& labels, Relabel relabel) {
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const std::string& label : labels) ++uses[label];
  std::vector<std::size_t> alike;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (uses[labels[index]] > 1) alike.push_back(index);
  }
  for (const std::size_t index : alike) labels[index] = relabel(index);
}

}  // namespace

std::string demangled(const std::string& name) {
  // Nested references let a short symbol spell out to gigabytes.
  constexpr std::size_t most_references = 32;
  constexpr std::size_t most_bytes = 1024;
  if (!name.starts_with("_Z") || name.size() > most_bytes || name.find('\0') != std::string::npos ||
      back_references(name) > most_references)
    return name;
  const std::unique_ptr<char, void (*)(void*)> spelled(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                       std::free);
  return spelled ? valid_utf8(spelled.get()) : name;
}

std::vector<std::string> distinct_labels(std::span<const std::string> names, std::size_t most) {
  std::vector<std::string> labels;
  for (const std::string& name : names) labels.push_back(without_middle(printable(demangled(name)), most));
  relabel_alike(labels, [&](std::size_t index) {
    const std::string whole = demangled(names[index]);
    const std::string tag = hash_tag(whole);
    return without_middle(printable(whole), most - tag.size()) + tag;
  });
  // Several symbols may have one spelling, as a class's constructors do.
  relabel_alike(labels, [&](std::size_t index) { return printable(names[index]); });
  return labels;
}

}  // namespace otfmill::base
