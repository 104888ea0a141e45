#include "jobs/json_reports.hpp"

#include "base/json.hpp"

namespace otfmill::jobs {
namespace {

using base::Json;

std::string dump_json(const Json& json) { return base::json_text(json, base::JsonStyle::for_terminal) + "\n"; }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace

std::string summary_json(const Summary& summary) {
  Json json;
  json["path"] = summary.path;
  json["producer"] = summary.producer;
  json["version"] = summary.version;
  json["date"] = or_null(summary.date);
  json["start_ns"] = summary.span ? Json(summary.span->from) : Json();
  json["end_ns"] = summary.span ? Json(summary.span->to) : Json();
  json["duration_ns"] = summary.duration_ns();
  for (const auto& [name, count] : {std::pair{"ticks_per_second", summary.ticks_per_second},
                                    {"hosts", summary.hosts},
                                    {"processes", summary.processes},
                                    {"threads", summary.threads},
                                    {"devices", summary.devices},
                                    {"streams", summary.streams},
                                    {"sensors", summary.sensors},
                                    {"locations", summary.locations},
                                    {"regions", summary.regions},
                                    {"bytes", summary.bytes},
                                    {"events", summary.events}}) {
    json[name] = count;
  }
  json["events_by_kind"] = Json::object();
  for (const auto& [kind, count] : summary.events_by_kind) json["events_by_kind"][kind] = count;
  json["metrics"] = Json::array();
  for (const Summary::Metric& metric : summary.metrics) {
    json["metrics"].push_back(
        {{"name", metric.name}, {"unit", metric.unit}, {"mode", metric.mode}, {"samples", metric.samples}});
  }
  return dump_json(json);
}

std::string check_json(const std::string& path, const CheckReport& report) {
  Json json = {{"path", path},
               {"events", report.events},
               {"locations", report.locations},
               {"damage", Json::array()},
               {"anomalies", Json::array()}};
  for (const trace::Damage& damage : report.findings.damage) {
    json["damage"].push_back({{"file", damage.path},
                              {"kind", damage.kind()},
                              {"offset", damage.fault.offset},
                              {"message", damage.message()},
                              {"lost", damage.loss}});
  }
  for (const auto& [key, entry] : report.findings.anomalies) {
    const Json location = key.second.defined() ? Json(key.second.value) : Json();
    json["anomalies"].push_back({{"kind", trace::name_of(key.first)},
                                 {"location", location},
                                 {"count", entry.count},
                                 {"first_ns", or_null(entry.first_ns)}});
  }
  return dump_json(json);
}

}  // namespace otfmill::jobs
