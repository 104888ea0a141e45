#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace otfmill::base {

/// Keeps members in the order in which they are added.
using Json = nlohmann::ordered_json;

enum class JsonStyle : bool {
  compact,
  /// Indented, and in ASCII alone, so that no name can steer a terminal.
  for_terminal,
};

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& json, JsonStyle style = JsonStyle::compact) {
  const bool shown = style == JsonStyle::for_terminal;
  return json.dump(shown ? 2 : -1, ' ', shown, Json::error_handler_t::replace);
}

}  // namespace otfmill::base
