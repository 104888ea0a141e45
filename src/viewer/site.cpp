#include "viewer/site.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <charconv>

#include "http/server.hpp"
#include "trace/selection_text.hpp"
#include "viewer/viewer.hpp"

namespace otfmill::view {
namespace {

using http::Status;

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw Error("the system gives no random numbers for a token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// Takes the same time wherever the two differ.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t index = 0; index < secret.size(); ++index)
    difference |= static_cast<unsigned char>(text[index] ^ secret[index]);
  return difference == 0;
}

/// Another name that leads here is a web site's doing. Any port will do, since a tunnel may start from another.
bool is_own_host(std::string_view host) {
  const std::size_t before_port = host.find_last_not_of("0123456789");
  if (before_port != std::string_view::npos && host[before_port] == ':') host = host.substr(0, before_port);
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

std::optional<std::string> parameter(const http::Request& request, const std::string& name) {
  const auto found = request.query.find(name);
  return found == request.query.end() ? std::nullopt : std::optional(found->second);
}

template <class Number>
std::optional<Number> number_parameter(const http::Request& request, const std::string& name) {
  const auto text = parameter(request, name);
  if (!text) return std::nullopt;
  Number number = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
  if (error != std::errc{} || end != text->data() + text->size())
    throw UsageError(fmt::format("'{}' must be a whole number", name));
  return number;
}

Sight sight_of(const http::Request& request) {
  Sight sight;
  sight.window = {number_parameter<std::int64_t>(request, "from").value_or(INT64_MIN),
                  number_parameter<std::int64_t>(request, "to").value_or(INT64_MAX)};
  if (sight.window.from > sight.window.to) throw UsageError("the window ends before it starts");
  if (const auto ranks = parameter(request, "ranks")) sight.ranks = trace::parse_ranks(*ranks);
  if (const auto first = number_parameter<std::uint32_t>(request, "first"))
    sight.threads = {*first, number_parameter<std::uint32_t>(request, "last").value_or(*first)};
  return sight;
}

class Site {
 public:
  Site(std::string root, const SiteOptions& options, const trace::Archive& archive, const ReadOptions& read)
      : root_(std::move(root)), options_(options), viewer_(archive, read) {
    options.ready(viewer_.warnings());
  }

  http::Response answer(const http::Request& request) {
    if (!is_own_host(request.host)) return {Status::forbidden, "Ask for this page as 127.0.0.1 or localhost."};
    if (!starts_with_secret(request.path, root_))
      return {Status::forbidden, "Use the whole address that otfmill view has printed."};
    try {
      return route(request.path.substr(root_.size()), request);
    } catch (const UsageError& error) {
      return {Status::bad_request, error.what()};
    } catch (const SelectionError& error) {
      return {Status::bad_request, error.what()};
    } catch (const Outdated& error) {
      return {Status::conflict, error.what()};
    } catch (const TraceChanged& error) {
      return {Status::gone, error.what()};
    } catch (const std::exception& error) {
      return {Status::failed, error.what()};
    }
  }

 private:
  http::Response route(const std::string& name, const http::Request& request) {
    if (name.empty()) {
      options_.visited();
      return {Status::ok, viewer_.page(), "text/html; charset=utf-8"};
    }
    const Sight sight = sight_of(request);
    const auto json = [](std::string text) { return http::Response{Status::ok, std::move(text), "application/json"}; };
    const auto in_turn = [&](Turns& turns, const auto& work) {
      return json(turns.take(parameter(request, "page").value_or(""), work));
    };
    if (name == "timeline") return in_turn(timelines_, [&](auto& alive) { return viewer_.timeline(sight, alive); });
    if (name == "charts") return in_turn(charts_, [&](auto& alive) { return viewer_.charts(sight, alive); });
    if (name != "analyses" && name != "tables" && name != "overlays") return {Status::not_found, "No such page."};
    // The page asks again. A request that waited for minutes would hold one of few threads.
    if (!viewer_.has_analyses()) return {Status::accepted, "The analyses are not done yet."};
    if (name == "analyses") return json(viewer_.analyses());
    if (name == "tables") return in_turn(tables_, [&](auto& alive) { return viewer_.analyses(sight, alive); });
    return in_turn(overlays_,
                   [&](auto& /*alive*/) { return viewer_.overlays(sight, request.query.contains("messages")); });
  }

  std::string root_;
  const SiteOptions& options_;
  Viewer viewer_;
  Turns timelines_;
  Turns charts_;
  Turns tables_;
  Turns overlays_;
};

}  // namespace

void serve_viewer(const trace::Archive& archive, const ReadOptions& read, const SiteOptions& options) {
  // A wrong selection is refused before any address is printed.
  std::ignore = trace::Filter(archive, read.selection);
  const std::string root = "/" + random_token() + "/";
  std::optional<Site> site;
  const auto begin = [&](std::uint16_t port) {
    options.listening(fmt::format("http://127.0.0.1:{}{}", port, root));
    site.emplace(root, options, archive, read);
  };
  http::serve({options.port, begin, [&](const http::Request& request) { return site->answer(request); }});
}

}  // namespace otfmill::view
