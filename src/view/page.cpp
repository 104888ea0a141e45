#include "view/page.hpp"

namespace otfmill::view {
namespace {

constexpr char page_bytes[] = {
#include "page_bytes.inc"
};

}  // namespace

std::string page_with(std::string_view json) {
  constexpr std::string_view placeholder = R"("REPORT DATA")";
  const std::string_view page(page_bytes, sizeof page_bytes);
  const std::size_t place = page.find(placeholder);
  std::string html(page.substr(0, place));
  // In JSON a "<" can only be inside a string. Without any, no name can end the script element or start a comment.
  for (std::size_t bracket = json.find('<'); bracket != std::string_view::npos; bracket = json.find('<')) {
    html.append(json.substr(0, bracket)).append("\\u003c");
    json.remove_prefix(bracket + 1);
  }
  html.append(json);
  return html.append(page.substr(place + placeholder.size()));
}

std::string served_page_with(std::string_view json) {
  std::string html = page_with(json);
  return html.insert(html.find("default-src 'none'"), "connect-src 'self'; ");
}

}  // namespace otfmill::view
