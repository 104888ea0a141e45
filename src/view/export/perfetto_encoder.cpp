// Perfetto's TrackEvent protocol. The enumerations hold the field numbers of protos/perfetto/trace in its source.

#include <map>
#include <protozero/pbf_builder.hpp>

#include "view/export/encoder.hpp"

namespace otfmill::view {
namespace {

using protozero::pbf_builder;
using Tag = protozero::pbf_tag_type;

enum class Trace : Tag { packet = 1 };
enum class TracePacket : Tag {
  timestamp = 8,
  trusted_packet_sequence_id = 10,
  track_event = 11,
  interned_data = 12,
  sequence_flags = 13,
  track_descriptor = 60,
};
enum class TrackDescriptor : Tag {
  uuid = 1,
  name = 2,
  process = 3,
  thread = 4,
  parent_uuid = 5,
  counter = 8,
  sibling_order_rank = 12,
  process_ordering = 19,
  thread_ordering = 20,
};
enum class ProcessDescriptor : Tag { pid = 1, process_name = 6 };
enum class ThreadDescriptor : Tag { pid = 1, tid = 2, thread_name = 5 };
enum class CounterDescriptor : Tag { unit_name = 6 };
enum class TrackEvent : Tag {
  category_iids = 3,
  debug_annotations = 4,
  type = 9,
  name_iid = 10,
  track_uuid = 11,
  double_counter_value = 44,
  flow_ids = 47,
  terminating_flow_ids = 48,
};
enum class DebugAnnotation : Tag { uint_value = 3, int_value = 4, double_value = 5, string_value = 6, name = 10 };
enum class InternedData : Tag { event_categories = 1, event_names = 2 };
/// EventCategory and EventName have the same fields.
enum class InternedText : Tag { iid = 1, name = 2 };

enum class EventType : std::uint8_t { slice_begin = 1, slice_end = 2, instant = 3, counter = 4 };
constexpr std::uint32_t incremental_state_cleared = 1;
constexpr std::uint32_t needs_incremental_state = 2;
constexpr std::int32_t explicit_ordering = 1;

template <class Fill>
void add_packet(std::string& out, Fill fill) {
  pbf_builder<Trace> file(out);
  pbf_builder<TracePacket> packet(file, Trace::packet);
  packet.add_uint32(TracePacket::trusted_packet_sequence_id, 1);
  fill(packet);
}

/// Inlined, protozero writes each constant tag as one byte. Otherwise its varint loop takes a third of an export.
template <class Fill>
[[gnu::flatten]] void add_event(std::string& out, EventType type, TrackId track, std::uint64_t time, Fill fill) {
  add_packet(out, [&](pbf_builder<TracePacket>& packet) {
    packet.add_uint64(TracePacket::timestamp, time);
    packet.add_uint32(TracePacket::sequence_flags, needs_incremental_state);
    pbf_builder<TrackEvent> event(packet, TracePacket::track_event);
    event.add_enum(TrackEvent::type, static_cast<std::int32_t>(type));
    event.add_uint64(TrackEvent::track_uuid, track);
    fill(event);
  });
}

void intern(pbf_builder<InternedData>& data, InternedData field, std::uint64_t id, const std::string& text) {
  pbf_builder<InternedText> entry(data, field);
  entry.add_uint64(InternedText::iid, id);
  entry.add_string(InternedText::name, text);
}

void annotate(pbf_builder<TrackEvent>& event, std::span<const SliceArgument> arguments) {
  for (const auto& [name, value] : arguments) {
    pbf_builder<DebugAnnotation> annotation(event, TrackEvent::debug_annotations);
    annotation.add_string(DebugAnnotation::name, name);
    if (const auto* number = std::get_if<std::uint64_t>(&value))
      annotation.add_uint64(DebugAnnotation::uint_value, *number);
    if (const auto* number = std::get_if<std::int64_t>(&value))
      annotation.add_int64(DebugAnnotation::int_value, *number);
    if (const auto* number = std::get_if<double>(&value)) annotation.add_double(DebugAnnotation::double_value, *number);
    if (const auto* text = std::get_if<std::string>(&value))
      annotation.add_string(DebugAnnotation::string_value, *text);
  }
}

void describe(pbf_builder<TracePacket>& packet, const Track& track) {
  pbf_builder<TrackDescriptor> descriptor(packet, TracePacket::track_descriptor);
  descriptor.add_uint64(TrackDescriptor::uuid, track.id);
  descriptor.add_uint32(TrackDescriptor::sibling_order_rank, track.id);
  if (track.kind == Track::Kind::process) {
    pbf_builder<ProcessDescriptor> process(descriptor, TrackDescriptor::process);
    process.add_uint32(ProcessDescriptor::pid, track.id);
    process.add_string(ProcessDescriptor::process_name, track.name);
  } else if (track.kind == Track::Kind::thread) {
    pbf_builder<ThreadDescriptor> thread(descriptor, TrackDescriptor::thread);
    thread.add_uint32(ThreadDescriptor::pid, track.process);
    thread.add_uint32(ThreadDescriptor::tid, track.id);
    thread.add_string(ThreadDescriptor::thread_name, track.name);
  } else {
    descriptor.add_uint64(TrackDescriptor::parent_uuid, track.process);
    descriptor.add_string(TrackDescriptor::name, track.name);
    // Even an empty unit is written: protozero drops a message without fields, and this one makes the track a counter.
    pbf_builder<CounterDescriptor> counter(descriptor, TrackDescriptor::counter);
    counter.add_string(CounterDescriptor::unit_name, track.unit);
  }
}

class PerfettoEncoder : public Encoder {
 public:
  explicit PerfettoEncoder(const Outline& outline) : outline_(outline) {
    for (const SliceName& name : outline.names) {
      category_by_name_.push_back(categories_.try_emplace(name.category, categories_.size() + 1).first->second);
    }
  }

  void head(std::string& out) const override {
    add_packet(out, [&](pbf_builder<TracePacket>& packet) {
      packet.add_uint32(TracePacket::sequence_flags, incremental_state_cleared);
      pbf_builder<InternedData> data(packet, TracePacket::interned_data);
      for (const auto& [category, id] : categories_) intern(data, InternedData::event_categories, id, category);
      std::uint64_t id = 0;
      for (const SliceName& name : outline_.names) intern(data, InternedData::event_names, ++id, name.name);
    });
    add_packet(out, [](pbf_builder<TracePacket>& packet) {
      pbf_builder<TrackDescriptor> root(packet, TracePacket::track_descriptor);
      root.add_uint64(TrackDescriptor::uuid, 0);
      root.add_enum(TrackDescriptor::process_ordering, explicit_ordering);
      root.add_enum(TrackDescriptor::thread_ordering, explicit_ordering);
    });
    for (const Track& track : outline_.tracks) {
      add_packet(out, [&](pbf_builder<TracePacket>& packet) { describe(packet, track); });
    }
  }

  void begin(std::string& out, TrackId thread, std::uint64_t time, std::uint32_t name, std::span<const FlowEnd> flows,
             std::span<const SliceArgument> arguments) const override {
    add_event(out, EventType::slice_begin, thread, time, [&](auto& event) {
      label(event, name, flows);
      annotate(event, arguments);
    });
  }

  void end(std::string& out, TrackId thread, std::uint64_t time,
           std::span<const SliceArgument> arguments) const override {
    add_event(out, EventType::slice_end, thread, time, [&](auto& event) { annotate(event, arguments); });
  }

  void instant(std::string& out, TrackId thread, std::uint64_t time, std::uint32_t name,
               std::span<const FlowEnd> flows) const override {
    add_event(out, EventType::instant, thread, time, [&](auto& event) { label(event, name, flows); });
  }

  void sample(std::string& out, TrackId counter, std::uint64_t time, double value) const override {
    add_event(out, EventType::counter, counter, time,
              [&](auto& event) { event.add_double(TrackEvent::double_counter_value, value); });
  }

  [[nodiscard]] std::string_view tail() const override { return ""; }

 private:
  void label(pbf_builder<TrackEvent>& event, std::uint32_t name, std::span<const FlowEnd> flows) const {
    event.add_uint64(TrackEvent::name_iid, name + 1);
    event.add_uint64(TrackEvent::category_iids, category_by_name_[name]);
    // Perfetto reads in time order, and drops a flow that terminates before it has started.
    for (const FlowEnd& flow : flows) {
      const bool terminates = flow.role == FlowEnd::Role::finish;
      event.add_fixed64(terminates ? TrackEvent::terminating_flow_ids : TrackEvent::flow_ids, flow.id);
    }
  }

  const Outline& outline_;
  std::map<std::string, std::uint64_t> categories_;
  std::vector<std::uint64_t> category_by_name_;
};

}  // namespace

std::unique_ptr<Encoder> make_perfetto_encoder(const Outline& outline) {
  return std::make_unique<PerfettoEncoder>(outline);
}

}  // namespace otfmill::view
