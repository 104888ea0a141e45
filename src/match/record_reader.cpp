#include "match/record_reader.hpp"

#include <algorithm>

#include "base/memo.hpp"
#include "format/mpi_encoding.hpp"
#include "match/named_ids.hpp"
#include "match/oddities.hpp"
#include "scan/call_index.hpp"

namespace otfmill::match {

/// How otfmill's recorder says what OTF2 3.0 has no records for, and which files are opened by a communicator.
struct RecordEncoding {
  explicit RecordEncoding(const trace::Definitions& definitions)
      : probe(definitions, format::mpi::probe_parameter),
        probe_sender(definitions, format::mpi::attribute::probe_sender),
        probe_communicator(definitions, format::mpi::attribute::probe_communicator),
        matched_probe(definitions, format::mpi::attribute::matched_probe),
        posted_earlier(definitions, format::mpi::attribute::posted_earlier),
        neighbour_sources(definitions, format::mpi::attribute::neighbour_sources) {
    definitions.each_current<definition::IoHandle>(
        [&](const auto& handle) { communicator_by_handle.set(handle.handle.value, handle.communicator.value); });
  }

  NamedIds<ParameterId> probe;
  NamedIds<AttributeId> probe_sender;
  NamedIds<AttributeId> probe_communicator;
  NamedIds<AttributeId> matched_probe;
  NamedIds<AttributeId> posted_earlier;
  NamedIds<AttributeId> neighbour_sources;
  base::IdIndex<> communicator_by_handle;
};

namespace {

template <class... Typed>
struct Kinds {
  static scan::EventKinds set() { return {EventKind{Typed::otf2_code}...}; }

  /// Calls `visit` with the event's fields, if it is of one of these kinds.
  template <class Visit>
  static bool visit(const scan::Piece& piece, const scan::OtherEvent& other, const Visit& visit) {
    return ((other.kind == EventKind{Typed::otf2_code} && (visit(piece.others.as<Typed>(other)), true)) || ...);
  }
};

using MessageKinds = Kinds<event::MpiSend, event::MpiIrecvRequest, event::MpiIrecv, event::MpiIsend,
                           event::MpiIsendComplete, event::MpiRecv, event::MpiRequestCancelled, event::MpiProbe,
                           event::MpiMrecv, event::MpiImrecvRequest, event::MpiImrecv, event::ParameterUnsignedInt>;
using CollectiveKinds = Kinds<event::MpiCollectiveEnd, event::NonBlockingCollectiveRequest,
                              event::NonBlockingCollectiveComplete, event::RmaCollectiveEnd, event::IoOperationBegin>;
using ThreadKinds =
    Kinds<event::ThreadFork, event::ThreadJoin, event::ThreadTeamBegin, event::ThreadTeamEnd, event::ThreadAcquireLock,
          event::ThreadReleaseLock, event::OmpAcquireLock, event::OmpReleaseLock, event::ThreadCreate,
          event::ThreadBegin, event::ThreadWait, event::ThreadEnd>;
using CopyKinds = Kinds<event::RmaPut, event::RmaGet, event::RmaOpCompleteBlocking, event::RmaOpCompleteNonBlocking>;

template <class Typed>
void copy_numbers(const Typed& typed, Record& record) {
  if constexpr (requires { typed.message_id; }) record.id = record.bytes_received = typed.message_id;
  if constexpr (requires { typed.request_id; }) record.id = typed.request_id;
  if constexpr (requires { typed.sequence_count; }) record.id = typed.sequence_count;
  if constexpr (requires { typed.model; }) record.id = static_cast<std::uint64_t>(typed.model);
  if constexpr (requires { typed.msg_length; }) record.bytes = typed.msg_length;
  if constexpr (requires { typed.msg_tag; }) record.tag = typed.msg_tag;
  if constexpr (requires { typed.tag; }) record.tag = typed.tag;
  if constexpr (requires { typed.collective_op; }) record.tag = static_cast<std::uint32_t>(typed.collective_op);
  if constexpr (requires { typed.acquisition_order; }) record.tag = typed.acquisition_order;
  if constexpr (requires { typed.size_sent; }) record.bytes = typed.size_sent;
  if constexpr (requires { typed.size_received; }) record.bytes_received = typed.size_received;
  if constexpr (requires { typed.communicator; }) record.context = typed.communicator.value;
  if constexpr (requires { typed.win; }) record.context = typed.win.value;
  if constexpr (requires { typed.thread_team; }) record.context = typed.thread_team.value;
  if constexpr (requires { typed.thread_contingent; }) record.context = typed.thread_contingent.value;
  if constexpr (requires { typed.lock_id; }) record.context = typed.lock_id;
}

}  // namespace

class RecordReader::PieceReader final : public scan::Worker {
 public:
  explicit PieceReader(RecordReader& reader) : reader_(reader), roles_(reader.roles_), encoding_(*reader.encoding_) {}

  void in_order(const scan::Piece& piece) override {
    if (piece.size() == 0) return;
    std::optional<trace::Window>& span = reader_.state_of(piece).span;
    turn_ = span ? span->to : piece.times[0];
    trace::widen(span, {span ? span->from : turn_, piece.latest_time()});
  }

  void process(const scan::Piece& piece) override {
    piece_ = &piece;
    is_stream_ = piece.location->type == LocationType::accelerator_stream;
    rows_.build(piece);
    has_record_.assign(piece.calls.size(), 0);
    peers_ = {};
    uses_mpi_ = false;
    for (const scan::OtherEvent& other : piece.others.in_order) add_event(other);
    flush(of_events);
    const scan::Calls& calls = piece.calls;
    const std::span<const std::uint32_t> regions = calls.region;
    for (std::size_t row = 0; row < regions.size(); ++row) {
      const Role role = roles_[regions[row]];
      const bool is_told = (has_record_[row] != 0) & ((role == Role::mpi) | (role == Role::mpi_poll));
      if (is_stream_ | (is_wanted_[static_cast<std::size_t>(role)] & !is_told)) add_call(row, role);
    }
    flush(of_calls);
    const std::lock_guard lock(reader_.mutex_);
    reader_.state_of(piece).uses_mpi |= uses_mpi_;
    for (const auto& [enter, row] : rows_.outer()) {
      if (roles_[calls.region[row]] != Role::none) reader_.late_ends_[{piece.location->index, enter}] = calls.end[row];
    }
  }

 private:
  static std::array<bool, 16> calls_for(Wanted wanted) {
    std::array<bool, 16> by_role{};
    const auto set = [&](bool value, std::initializer_list<Role> roles) {
      for (const Role role : roles) by_role[static_cast<std::size_t>(role)] = value;
    };
    set(wanted.work, {Role::mpi, Role::mpi_poll});
    set(wanted.work || wanted.collectives, {Role::mpi_init, Role::mpi_finalize});
    set(wanted.threads, {Role::thread_barrier, Role::device_launch, Role::device_copy, Role::device_wait});
    return by_role;
  }

  void add_event(const scan::OtherEvent& other) {
    const Wanted wanted = reader_.wanted_;
    // It is filled where it stays: a copy of a struct that was just put together would stall.
    Record& record = pending_.emplace_back(blank_);
    record.code = static_cast<std::uint16_t>(other.kind);
    bool kept = false;
    const auto read = [&](const auto& typed) {
      copy_numbers(typed, record);
      kept = complete(typed, other.event, record);
    };
    const bool of_mpi = (wanted.messages && MessageKinds::visit(*piece_, other, read)) ||
                        (wanted.collectives && CollectiveKinds::visit(*piece_, other, read));
    if (!of_mpi && wanted.threads)
      is_stream_ ? CopyKinds::visit(*piece_, other, read) : ThreadKinds::visit(*piece_, other, read);
    if (!kept) return pending_.pop_back();
    uses_mpi_ |= of_mpi;
    record.location = piece_->location->index;
    record.event = piece_->first_event + other.event;
    record.turn = turn_ = std::max(turn_, piece_->times[other.event]);
    record.setback = turn_ - piece_->times[other.event];
    if (place_in_call(piece_->call_of(other.event), record)) return flush_if_full(of_events);
    const std::lock_guard lock(reader_.mutex_);
    reader_.awaiting_end_.push_back(record);
    pending_.pop_back();
  }

  /// Returns false if the call ends in a later piece.
  bool place_in_call(std::uint64_t enter, Record& record) {
    const scan::Calls& calls = piece_->calls;
    record.call_event = enter;
    record.call_start = record.call_end = record.time();
    if (const std::uint32_t row = rows_.row_of(enter); row != scan::CallIndex::no_row) {
      if (roles_[calls.region[row]] == Role::none) return true;
      has_record_[row] = 1;
      std::tie(record.region, record.call_start, record.call_end) =
          std::tie(calls.region[row], calls.start[row], calls.end[row]);
      return true;
    }
    const auto open = std::find_if(calls.open.rbegin(), calls.open.rend(),
                                   [&](const scan::OpenCall& call) { return call.event == enter; });
    if (enter == 0 || open == calls.open.rend() || roles_[open->region] == Role::none) return true;
    std::tie(record.region, record.call_start) = std::tie(open->region, open->start);
    return false;
  }

  void set_peer(std::uint32_t rank, Record& record) {
    record.peer = peers_.get(std::uint64_t{record.context} << 32 | rank, [&] {
      const trace::Location* peer =
          reader_.archive_.communicators().peer(CommId{record.context}, *piece_->location, rank);
      return peer != nullptr ? peer->index : no_index;
    });
  }

  /// Fills in what needs the definitions or the attributes. Returns false if the event is of no use.
  template <class Typed>
  bool complete(const Typed& typed, std::uint32_t event, Record& record) {
    const auto attribute = [&](const NamedIds<AttributeId>& name) {
      return piece_->attributes.empty() ? std::nullopt : find_attribute(*piece_, event, name);
    };
    if constexpr (requires { typed.receiver; }) set_peer(typed.receiver, record);
    if constexpr (requires { typed.sender; }) set_peer(typed.sender, record);
    if constexpr (requires { typed.size_sent; }) {
      set_peer(typed.root, record);
      if (const auto sources = attribute(encoding_.neighbour_sources))
        std::tie(record.peer, record.flags) = std::pair(*sources, Record::neighbourhood);
    } else if constexpr (std::is_same_v<Typed, event::MpiIrecvRequest>) {
      record.flags = (attribute(encoding_.matched_probe) ? Record::matched_probe : 0) |
                     (attribute(encoding_.posted_earlier) ? Record::posted_earlier : 0);
    } else if constexpr (std::is_same_v<Typed, event::ParameterUnsignedInt>) {
      if (!encoding_.probe.has(typed.parameter)) return false;
      record = {.id = UINT64_MAX,
                .context = static_cast<std::uint32_t>(attribute(encoding_.probe_communicator).value_or(no_index)),
                .tag = static_cast<std::uint32_t>(typed.value),
                .code = event::MpiProbe::otf2_code};
      set_peer(static_cast<std::uint32_t>(attribute(encoding_.probe_sender).value_or(no_index)), record);
    } else if constexpr (std::is_same_v<Typed, event::IoOperationBegin>) {
      record.context = encoding_.communicator_by_handle[typed.handle.value];
      return (detail::to_bits(typed.operation_flags) & detail::to_bits(IoOperationFlags::collective)) != 0 &&
             record.context != no_index;
    }
    return true;
  }

  void add_call(std::size_t row, Role role) {
    const scan::Calls& calls = piece_->calls;
    const trace::Regions& regions = reader_.archive_.regions();
    // A stream's idle time may be recorded as a call of the tracer's own.
    if (is_stream_ && (!reader_.wanted_.threads || regions[calls.region[row]].role == RegionRole::artificial)) return;
    Record record{.turn = calls.start[row],
                  .event = calls.event[row],
                  .id = static_cast<std::uint64_t>(calls.self[row]),
                  .call_event = calls.event[row],
                  .call_start = calls.start[row],
                  .call_end = calls.end[row],
                  .region = is_stream_ ? no_index : calls.region[row],
                  .location = piece_->location->index,
                  .code = event::Enter::otf2_code};
    if (role != Role::device_wait || is_stream_) calls_out(record);
    if (!is_stream_ && role >= Role::device_copy) {
      record.turn = record.call_end;
      record.code = event::Leave::otf2_code;
      calls_out(record);
    }
    if (role != Role::mpi_init && role != Role::mpi_finalize) return;
    const std::lock_guard lock(reader_.mutex_);
    LocationFacts& facts = reader_.state_of(*piece_);
    role == Role::mpi_init ? facts.init_end = record.call_end : facts.finalize_start = record.call_start;
  }

  void calls_out(const Record& record) {
    pending_.push_back(record);
    flush_if_full(of_calls);
  }

  void flush_if_full(Source source) {
    if (pending_.size() == scan::Spool<Record>::block_records) flush(source);
  }

  void flush(Source source) {
    if (!pending_.empty()) reader_.records.add({piece_->location->process, source}, pending_);
  }

  RecordReader& reader_;
  const Roles& roles_;
  const RecordEncoding& encoding_;
  std::array<bool, 16> is_wanted_ = calls_for(reader_.wanted_);  ///< By role: whether a whole call is a record.
  std::vector<Record> pending_;
  Record blank_;  ///< Copying it is quicker than the `rep stos` with which GCC would clear a record.

  const scan::Piece* piece_ = nullptr;
  bool is_stream_ = false;
  bool uses_mpi_ = false;
  std::int64_t turn_ = 0;
  scan::CallIndex rows_;
  base::Memo<std::uint32_t> peers_;       ///< By communicator and rank.
  std::vector<std::uint8_t> has_record_;  ///< By row.
};

RecordReader::RecordReader(scan::Scanner& scanner)
    : PerLocation(scanner.archive(), {{.calls = scan::CallDetail::rows}, all_threads(scanner)}),
      records(scanner.scratch()),
      archive_(scanner.archive()),
      roles_(scanner.shared<Roles>()),
      encoding_(std::make_shared<RecordEncoding>(archive_.definitions())) {
  needs.merged_everywhere = true;
  for (const trace::Location& location : archive_.locations()) needs.together.push_back(location.process);
}

void RecordReader::want(Wanted more) {
  wanted_ = {wanted_.messages || more.messages, wanted_.collectives || more.collectives,
             wanted_.threads || more.threads, wanted_.work || more.work};
  scan::Contents& contents = needs.contents;
  if (more.messages) contents.events |= MessageKinds::set();
  if (more.collectives) contents.events |= CollectiveKinds::set();
  if (more.threads) contents.events |= ThreadKinds::set() | CopyKinds::set();
  contents.attributes = encoding_->probe.ids.size() + encoding_->matched_probe.ids.size() +
                            encoding_->posted_earlier.ids.size() + encoding_->neighbour_sources.ids.size() >
                        0;
}

std::unique_ptr<scan::Worker> RecordReader::make_worker(unsigned /*thread*/) {
  return std::make_unique<PieceReader>(*this);
}

void RecordReader::finish() {
  scan::Spools<Record>::Writer out(records);
  std::ranges::sort(awaiting_end_, {}, &Record::order);
  for (Record& record : std::exchange(awaiting_end_, {})) {
    const auto end = late_ends_.find({record.location, record.call_event});
    if (end != late_ends_.end()) record.call_end = end->second;
    out.add({archive_.locations()[record.location].process, of_events}, record);
  }
  out.flush();
}

}  // namespace otfmill::match
