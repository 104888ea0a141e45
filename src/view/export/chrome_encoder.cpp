// Chrome's Trace Event Format, with one event on each line.

#include <fmt/compile.h>

#include "base/json.hpp"
#include "view/export/encoder.hpp"

namespace otfmill::view {
namespace {

using base::json_text;

/// A number that is not finite becomes null.
void close_event(std::string& out, std::span<const SliceArgument> arguments) {
  if (!arguments.empty()) {
    base::Json json;
    for (const SliceArgument& argument : arguments)
      std::visit([&](const auto& value) { json[argument.name] = value; }, argument.value);
    out.append(R"(,"args":)").append(json_text(json));
  }
  out += '}';
}

class ChromeEncoder : public Encoder {
 public:
  explicit ChromeEncoder(const Outline& outline) : outline_(outline) {
    for (const SliceName& name : outline.names) {
      labels_.push_back(fmt::format(R"(,"name":{},"cat":{})", json_text(name.name), json_text(name.category)));
    }
    for (const Track& track : outline.tracks) {
      if (track.kind == Track::Kind::counter) {
        // Viewers show a counter as its name and then the name of the argument.
        places_.push_back(fmt::format(R"("pid":{},"name":{},"args":{{{}:)", track.process, json_text(track.name),
                                      json_text(track.unit.empty() ? "value" : track.unit)));
      } else {
        places_.push_back(fmt::format(R"("pid":{},"tid":{})", track.process, track.id));
      }
    }
  }

  void head(std::string& out) const override {
    // This first event lets every other start with a comma.
    out += R"({"displayTimeUnit":"ns","traceEvents":[)"
           "\n"
           R"({"ph":"M","pid":0,"name":"exported_by","args":{"name":"otfmill"}})";
    for (const Track& track : outline_.tracks) {
      if (track.kind == Track::Kind::counter) continue;
      const char* kind = track.kind == Track::Kind::process ? "process" : "thread";
      const std::string event = fmt::format(",\n{{\"ph\":\"M\",{},\"name\":\"{}", places_[track.id - 1], kind);
      out += fmt::format(R"({}_name","args":{{"name":{}}}}})", event, json_text(track.name));
      out += fmt::format(R"({}_sort_index","args":{{"sort_index":{}}}}})", event, track.id);
    }
  }

  void begin(std::string& out, TrackId thread, std::uint64_t time, std::uint32_t name, std::span<const FlowEnd> flows,
             std::span<const SliceArgument> arguments) const override {
    close_event(open_event(out, 'B', thread, time).append(labels_[name]), arguments);
    add_flows(out, thread, time, flows);
  }

  void end(std::string& out, TrackId thread, std::uint64_t time,
           std::span<const SliceArgument> arguments) const override {
    close_event(open_event(out, 'E', thread, time), arguments);
  }

  void instant(std::string& out, TrackId thread, std::uint64_t time, std::uint32_t name,
               std::span<const FlowEnd> flows) const override {
    open_event(out, 'i', thread, time).append(labels_[name]) += R"(,"s":"t"})";
    add_flows(out, thread, time, flows);
  }

  void sample(std::string& out, TrackId counter, std::uint64_t time, double value) const override {
    char text[40];
    open_event(out, 'C', counter, time).append(text, fmt::format_to(text, FMT_COMPILE("{}}}}}"), value));
  }

  [[nodiscard]] std::string_view tail() const override { return "\n]}\n"; }

 private:
  /// Times are microseconds, so three decimals keep every nanosecond.
  std::string& open_event(std::string& out, char phase, TrackId track, std::uint64_t time) const {
    char text[64];
    char* const end =
        fmt::format_to(text, FMT_COMPILE(",\n{{\"ph\":\"{}\",\"ts\":{}.{:03},"), phase, time / 1000, time % 1000);
    return out.append(text, end).append(places_[track - 1]);
  }

  void add_flows(std::string& out, TrackId thread, std::uint64_t time, std::span<const FlowEnd> flows) const {
    for (const FlowEnd& flow : flows) {
      const bool starts = flow.role == FlowEnd::Role::start;
      open_event(out, starts ? 's' : 'f', thread, time) +=
          fmt::format(R"(,"name":"message","cat":"message","id":{}{}}})", flow.id, starts ? "" : R"(,"bp":"e")");
    }
  }

  const Outline& outline_;
  std::vector<std::string> labels_;  ///< By name.
  std::vector<std::string> places_;  ///< By track.
};

}  // namespace

std::unique_ptr<Encoder> make_chrome_encoder(const Outline& outline) {
  return std::make_unique<ChromeEncoder>(outline);
}

}  // namespace otfmill::view
