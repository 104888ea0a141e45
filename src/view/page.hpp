#pragma once

#include <string>
#include <string_view>

namespace otfmill::view {

/// The whole HTML file: the page of src/view/page with this JSON inside it.
std::string page_with(std::string_view json);

/// The same, but it may fetch from where it came from.
std::string served_page_with(std::string_view json);

}  // namespace otfmill::view
