// A sensor's ledger needs the calls of all its threads in time order. So the chunks of a host are read in the order of
// their first events, and merged as far as all threads have got. That holds about one chunk of each thread in memory.

#include "analysis/energy/sharing.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <queue>

namespace otfmill::analysis {

struct ActivityChange {
  std::int64_t time;
  std::uint32_t activity;
  Move move;
};

/// Of one piece. The sensors that cover its thread share it.
using ActivityChanges = std::shared_ptr<const std::vector<ActivityChange>>;

class SensorMerge {
 public:
  SensorMerge(const EnergyCurve& curve, trace::Window window) : ledger_(std::in_place, curve, window) {}

  /// Returns the thread's number. `file` must outlive this.
  std::uint32_t add_thread(const scan::EventFile& file) {
    const auto number = static_cast<std::uint32_t>(lanes_.size());
    lanes_.push_back({.file = &file});
    turns_.emplace(file.start_of(0), number);
    return number;
  }

  /// Pieces may come in any order, and on any thread.
  void add(std::uint32_t thread, std::uint64_t chunk, ActivityChanges changes, bool has_events) {
    const std::lock_guard lock(mutex_);
    if (has_events && !std::exchange(lanes_[thread].has_events, true))
      result_.present.push_back(lanes_[thread].file->location->index);
    lanes_[thread].arrived.emplace(chunk, std::move(changes));
    while (!turns_.empty() && take_turn()) {
    }
    if (turns_.empty()) close();
  }

  SensorShares finish() {
    while (!turns_.empty()) {
      // A location whose definitions are damaged gives no pieces.
      if (!take_turn()) turns_.pop();
    }
    close();
    return std::move(result_);
  }

 private:
  struct Lane {
    const scan::EventFile* file;
    std::map<std::uint64_t, ActivityChanges> arrived{};
    std::uint64_t chunk = 0;
    std::size_t next = 0;  ///< In the chunk's changes.
    EnergyLedger::Account account = EnergyLedger::idle;
    bool has_events = false;
  };
  using Turn = std::pair<std::int64_t, std::uint32_t>;

  /// Lets the thread that is furthest behind catch up with the next. Returns false if its piece has not arrived.
  bool take_turn() {
    const std::uint32_t thread = turns_.top().second;
    Lane& lane = lanes_[thread];
    const auto piece = lane.arrived.find(lane.chunk);
    if (piece == lane.arrived.end()) return false;
    turns_.pop();
    const std::int64_t until = turns_.empty() ? trace::Window{}.to : turns_.top().first;
    const std::vector<ActivityChange>& changes = *piece->second;
    for (; lane.next < changes.size() && changes[lane.next].time <= until; ++lane.next) {
      const ActivityChange& change = changes[lane.next];
      ledger_->change(change.time, lane.account, change.activity, change.move);
    }
    if (lane.next < changes.size()) {
      turns_.emplace(changes[lane.next].time, thread);
      return true;
    }
    lane.arrived.erase(piece);
    lane.next = 0;
    if (++lane.chunk < lane.file->end_chunk) turns_.emplace(lane.file->start_of(lane.chunk), thread);
    return true;
  }

  void close() {
    if (ledger_) result_.shares = ledger_->close();
    ledger_.reset();
  }

  std::mutex mutex_;
  std::optional<EnergyLedger> ledger_;
  std::vector<Lane> lanes_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  SensorShares result_;
};

EnergySharer::EnergySharer(scan::Scanner& scanner, Sensors used)
    : Consumer({{.window = scanner.filter().window, .owners = scan::OwnerDetail::switches}, {}, scan::Order::by_time}),
      sensors(std::move(used)),
      filter_(scanner.filter()),
      names_(scanner.shared<KeptNames>()),
      merges_by_location_(filter_.locations.size()) {
  needs.locations.assign(filter_.locations.size(), scan::Reach::none);
  bool spans_hosts = false;
  for (const Sensor& sensor : sensors.used) {
    for (const trace::Location* thread : sensor.threads) {
      needs.locations[thread->index] =
          filter_.locations[thread->index] != 0 ? scan::Reach::selected : scan::Reach::peer;
      spans_hosts |= thread->host != sensor.threads[0]->host;
    }
  }
  for (const trace::Location& location : scanner.archive().locations())
    needs.together.push_back(spans_hosts ? 0 : location.host);
}

void EnergySharer::begin(const scan::ScanPlan& plan) {
  std::vector<const scan::EventFile*> file_by_location(merges_by_location_.size());
  for (const scan::EventFile& file : plan.files) file_by_location[file.location->index] = &file;
  for (const Sensor& sensor : sensors.used) {
    SensorMerge& merge = *merges_.emplace_back(std::make_shared<SensorMerge>(sensor.curve, filter_.window));
    for (const trace::Location* thread : sensor.threads) {
      const scan::EventFile* file = file_by_location[thread->index];
      if (file != nullptr && file->end_chunk > 0)
        merges_by_location_[thread->index].emplace_back(&merge, merge.add_thread(*file));
    }
  }
}

void EnergySharer::process(const scan::Piece& piece) {
  using Kind = scan::Frame::Kind;
  const scan::Owners& owners = piece.owners;
  const bool selected = filter_.locations[piece.location->index] != 0;
  auto changes = std::make_shared<std::vector<ActivityChange>>();
  changes->reserve(owners.switches.size());
  std::uint32_t before = owners.inherited;
  for (const auto [time, frame, region] : owners.switches) {
    const bool begins = frame > before;
    const Kind kind = owners.kinds[begins ? frame : before];
    const Move move = kind == Kind::sampled ? Move::only_sampled
                      : !begins             ? Move::leaves
                      : kind == Kind::call  ? Move::enters
                                            : Move::resumes;
    std::uint32_t doing = activity::idle;
    if (frame != scan::Owners::outside) {
      const std::uint32_t name = names_[region];
      doing = selected && name != KeptNames::dropped ? activity::first_name + name : activity::not_selected;
    }
    changes->push_back({time, doing, move});
    before = frame;
  }
  for (const auto& [merge, thread] : merges_by_location_[piece.location->index])
    merge->add(thread, piece.chunk, changes, piece.size() > 0);
}

std::string EnergySharer::pack() {
  finish();
  return base::pack(std::exchange(shares, {}));
}

// One rank has read all threads of a sensor. The others have found it idle.
void EnergySharer::merge(std::string_view parcel, const scan::Renumbering& theirs) {
  auto others = base::unpack<std::vector<SensorShares>>(parcel);
  shares.resize(others.size());
  for (std::size_t sensor = 0; sensor < others.size(); ++sensor) {
    if (!shares[sensor].present.empty()) continue;
    shares[sensor] = std::move(others[sensor]);
    for (EnergyShare& share : shares[sensor].shares) {
      if (share.activity >= activity::first_name)
        share.activity = activity::first_name + theirs.name(share.activity - activity::first_name);
    }
  }
}

void EnergySharer::finish() {
  for (const auto& merge : std::exchange(merges_, {})) shares.push_back(merge->finish());
}

}  // namespace otfmill::analysis
