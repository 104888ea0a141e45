// The chunks of a host come in the order of their first times. What they hold waits until no location of its process
// can bring anything earlier.

#include <algorithm>

#include "analysis/gpu/gpu.hpp"

namespace otfmill::analysis {
namespace {

/// Adds marks to a sorted list.
template <class Mark, class Before>
void merge_marks(std::vector<Mark>& sorted, std::vector<Mark>& more, Before before) {
  if (!std::ranges::is_sorted(more, before)) std::ranges::stable_sort(more, before);
  const auto middle = sorted.insert(sorted.end(), more.begin(), more.end());
  std::inplace_merge(sorted.begin(), middle, sorted.end(), before);
  more.clear();
}

template <class Mark, class Visit>
void take_marks(std::vector<Mark>& sorted, std::int64_t until, Visit visit) {
  auto mark = sorted.begin();
  for (; mark != sorted.end() && mark->time < until; ++mark) visit(*mark);
  sorted.erase(sorted.begin(), mark);
}

}  // namespace

/// What runs on a device at one time.
struct DeviceUse::Activity {
  static constexpr std::size_t kernels = match::copy_directions;

  std::int64_t now = 0;
  /// The copies of each direction, and then the streams with a kernel.
  std::array<std::int64_t, match::copy_directions + 1> running{};

  void pass_until(std::int64_t time, trace::Window window, DeviceSums& sums) {
    const std::int64_t length = window.within({now, time}).length();
    now = std::max(now, time);
    const std::int64_t busy = running[kernels] > 0 ? length : 0;
    bool copies = false;
    for (std::size_t direction = 0; direction < match::copy_directions; ++direction) {
      copies |= running[direction] > 0;
      sums.copies[direction].overlap += running[direction] > 0 ? busy : 0;
    }
    sums.busy += busy;
    sums.copying += copies ? length : 0;
    sums.overlap += copies ? busy : 0;
  }
};

struct DeviceUse::Edge {
  std::int64_t time;
  std::uint32_t device;
  std::uint8_t what;  ///< In `Activity::running`.
  std::int8_t step;
};

struct DeviceUse::Track {
  const scan::EventFile* file = nullptr;
  /// The location brings nothing earlier any more.
  std::int64_t settled = INT64_MAX;
  bool runs_kernel = false;
  match::TransferJoiner transfers;
  std::optional<match::LaunchMark> held;
};

struct DeviceUse::Process {
  std::mutex mutex;
  std::vector<const Track*> tracks;
  std::vector<Edge> edges;
  std::vector<match::LaunchMark> marks;
  std::map<std::uint32_t, Activity> activity;  ///< By device.
  match::LaunchLinker linker;
  std::unordered_map<std::uint32_t, KernelSums> kernels;  ///< By name.
  std::uint64_t unfinished_kernels = 0;
  std::uint64_t unfinished_copies = 0;
};

void CopySums::add(const CopySums& more) {
  *this = {transfers + more.transfers, bytes + more.bytes, time + more.time, overlap + more.overlap};
}

void KernelSums::add(const KernelSums& more) {
  *this = {calls + more.calls, time + more.time, std::min(least, more.least), std::max(most, more.most), delays};
  delays.add(more.delays);
}

DeviceUse::DeviceUse(scan::Scanner& scanner)
    : Consumer({.contents = {.events = match::TransferJoiner::kinds()}, .order = scan::Order::by_time}),
      archive_(scanner.archive()),
      filter_(scanner.filter()),
      names_(scanner.shared<KeptNames>()),
      devices_(archive_),
      tracks_(archive_.locations().size()),
      processes_(archive_.locations().processes().size()),
      sums_{.devices = std::vector<DeviceSums>(devices_.all().size())} {
  for (const trace::Location& location : archive_.locations()) {
    needs.locations.push_back(is_selected_stream(&location) ? scan::Reach::selected : scan::Reach::none);
    needs.together.push_back(location.process);
  }
  // Only streams need their calls paired, and they have few of a trace's events.
  const scan::Contents of_streams{.calls = scan::CallDetail::rows, .owners = scan::OwnerDetail::switches};
  if (std::ranges::count(needs.locations, scan::Reach::selected) > 0)
    scanner.add<scan::Idle>(scan::Needs{of_streams, needs.locations});
  // Some adapters write a copy on the host's thread.
  if (!archive_.definitions().all<definition::RmaWin>().empty()) read_hosts_and_streams(false);
}

DeviceUse::~DeviceUse() = default;

bool DeviceUse::is_selected_stream(const trace::Location* location) const {
  return location != nullptr && devices_.of(*location) != match::Devices::none &&
         filter_.locations[location->index] != 0;
}

void DeviceUse::read_hosts_and_streams(bool streams_too) {
  for (const trace::Process& process : archive_.locations().processes()) {
    if (std::ranges::none_of(process.locations, [&](const auto* one) { return is_selected_stream(one); })) continue;
    for (const trace::Location* location : process.locations) {
      if (location->type == LocationType::cpu_thread ||
          (streams_too && location->type == LocationType::accelerator_stream))
        needs.locations[location->index] =
            filter_.locations[location->index] != 0 ? scan::Reach::selected : scan::Reach::peer;
    }
  }
}

void DeviceUse::link_launches() {
  links_ = launches_.knows_launches();
  if (!links_) return;
  needs.contents.add({.events = {EventKind::parameter_unsigned_int}, .attributes = true});
  read_hosts_and_streams(true);
}

void DeviceUse::begin(const scan::ScanPlan& plan) {
  for (const scan::EventFile& file : plan.files) {
    if (needs.locations[file.location->index] == scan::Reach::none) continue;
    Track& track = tracks_[file.location->index];
    track.file = &file;
    track.settled = file.start_of(file.first_chunk);
    std::unique_ptr<Process>& process = processes_[file.location->process];
    if (!process) process = std::make_unique<Process>();
    process->tracks.push_back(&track);
  }
}

void DeviceUse::find_busy_edges(const scan::Piece& piece, Track& track, std::vector<Edge>& edges) const {
  const auto& frames = piece.owners.frames;
  std::vector<std::uint8_t> in_kernel(frames.size());
  for (std::size_t index = 1; index < frames.size(); ++index) {
    const scan::Frame& frame = frames[index];
    const bool counts = devices_.is_kernel(frame.region, frame.parent != scan::Owners::outside) &&
                        names_[frame.region] != KeptNames::dropped;
    in_kernel[index] = counts ? 1 : in_kernel[frame.parent];
  }
  const auto change_to = [&](bool runs, std::int64_t time) {
    if (std::exchange(track.runs_kernel, runs) == runs) return;
    edges.push_back({time, devices_.of(*piece.location), Activity::kernels, static_cast<std::int8_t>(runs ? 1 : -1)});
  };
  if (!frames.empty()) change_to(in_kernel[piece.owners.inherited] != 0, frames[0].begin);
  for (const scan::Switch& next : piece.owners.switches) change_to(in_kernel[next.frame] != 0, next.time);
  if (piece.last) change_to(false, frames.empty() ? track.settled : frames[0].end);
}

void DeviceUse::add_kernels(const scan::Piece& piece, Process& process) {
  const scan::Calls& calls = piece.calls;
  DeviceSums& device = sums_.devices[devices_.of(*piece.location)];
  device.has_events |= piece.size() > 0;
  for (std::size_t row = 0; row < calls.size(); ++row) {
    const std::uint32_t name = names_[calls.region[row]];
    if (name == KeptNames::dropped || !devices_.is_kernel(calls.region[row], calls.depth[row] > 1) ||
        !filter_.window.overlaps(calls.start[row], calls.end[row]))
      continue;
    const std::int64_t time = filter_.window.within({calls.start[row], calls.end[row]}).length();
    process.kernels[name].add({1, time, time, time});
    process.unfinished_kernels += row >= calls.finished() ? 1 : 0;
    ++device.kernels;
  }
}

void DeviceUse::add_copies(const scan::Piece& piece, Track& track, Process& process, std::vector<Edge>& edges) {
  const bool on_stream = devices_.of(*piece.location) != match::Devices::none;
  track.transfers.join(archive_, piece, false, [&](const match::Transfer& copy) {
    const trace::Location* stream = on_stream ? piece.location : copy.peer;
    if (!copy.is_copy() || !is_selected_stream(stream) || stream->process != piece.location->process ||
        !filter_.window.overlaps(copy.start, copy.end))
      return;
    const std::uint32_t device = devices_.of(*stream);
    const auto direction = static_cast<std::uint8_t>(copy.direction);
    sums_.devices[device].has_events = true;
    sums_.devices[device].copies[direction].add({1, copy.bytes_in(filter_.window), copy.time_in(filter_.window)});
    process.unfinished_copies += copy.completed ? 0 : 1;
    edges.push_back({copy.start, device, direction, 1});
    edges.push_back({copy.end, device, direction, -1});
  });
}

void DeviceUse::in_order(const scan::Piece& piece) {
  Track& track = tracks_[piece.location->index];
  const bool has_kernels = is_selected_stream(piece.location);
  std::vector<match::LaunchMark> marks;
  std::vector<Edge> edges;
  if (links_) launches_.find(piece, track.held, marks);
  if (has_kernels) find_busy_edges(piece, track, edges);

  std::unique_ptr<Process>& process = processes_[piece.location->process];
  std::unique_lock lock(process->mutex);
  const std::int64_t earliest = piece.size() > 0 ? std::min(track.settled, piece.times[0]) : INT64_MIN;
  const auto add_in_order = [&](auto& sorted, auto& more, auto before) {
    // Where time runs backwards, the result must not depend on how far the other locations are.
    for (auto& mark : more) mark.time = std::max(mark.time, earliest);
    merge_marks(sorted, more, before);
  };
  const auto earlier = [](const Edge& a, const Edge& b) { return a.time < b.time; };
  add_in_order(process->marks, marks, [](const match::LaunchMark& a, const match::LaunchMark& b) {
    const auto key = [](const match::LaunchMark& mark) {
      return std::tuple(mark.time, mark.kernel != match::LaunchMark::none, mark.location);
    };
    return key(a) < key(b);
  });
  add_in_order(process->edges, edges, earlier);
  add_copies(piece, track, *process, edges);
  add_in_order(process->edges, edges, earlier);
  if (has_kernels) add_kernels(piece, *process);

  std::int64_t next = INT64_MAX;
  if (!piece.last)
    next = std::min(INT64_MAX - 1,
                    std::max(track.file->start_of(piece.chunk + 1), piece.size() > 0 ? piece.times.back() : INT64_MIN));
  track.settled = std::max(
      track.settled, std::min({next, track.transfers.earliest_open_copy(), track.held ? track.held->time : next}));
  std::int64_t settled = INT64_MAX;
  for (const Track* other : process->tracks) settled = std::min(settled, other->settled);
  advance(*process, settled);
  lock.unlock();
  if (settled == INT64_MAX) close(process);
}

void DeviceUse::advance(Process& process, std::int64_t until) {
  take_marks(process.edges, until, [&](const Edge& edge) {
    Activity& activity = process.activity.try_emplace(edge.device, Activity{edge.time}).first->second;
    activity.pass_until(edge.time, filter_.window, sums_.devices[edge.device]);
    activity.running[edge.what] += edge.step;
  });
  take_marks(process.marks, until, [&](const match::LaunchMark& mark) {
    process.linker.add(mark, filter_.locations[mark.location] != 0 && filter_.window.contains(mark.time));
  });
}

void DeviceUse::close(std::unique_ptr<Process>& process) {
  advance(*process, INT64_MAX);
  for (const auto& [region, delays] : process->linker.delays()) {
    if (const auto kernel = process->kernels.find(names_[region]); kernel != process->kernels.end())
      kernel->second.delays.add(delays);
  }
  const std::lock_guard lock(closing_);
  for (const auto& [name, kernel] : process->kernels) sums_.kernels[name].add(kernel);
  sums_.unfinished_kernels += process->unfinished_kernels;
  sums_.unfinished_copies += process->unfinished_copies;
  process.reset();
}

void DeviceUse::finish() {
  // Those with a location that could not be read.
  for (std::unique_ptr<Process>& process : processes_) {
    if (process) close(process);
  }
}

std::string DeviceUse::pack() {
  finish();
  return base::pack(std::exchange(sums_, {.devices = std::vector<DeviceSums>(sums_.devices.size())}));
}

void DeviceUse::merge(std::string_view parcel, const scan::Renumbering& theirs) {
  const auto other = base::unpack<GpuSums>(parcel);
  for (std::size_t device = 0; device < other.devices.size(); ++device) {
    if (other.devices[device].has_events) sums_.devices[device] = other.devices[device];
  }
  for (const auto& [name, kernel] : other.kernels) sums_.kernels[theirs.name(name)].add(kernel);
  sums_.unfinished_kernels += other.unfinished_kernels;
  sums_.unfinished_copies += other.unfinished_copies;
}

}  // namespace otfmill::analysis
