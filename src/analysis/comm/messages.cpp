// Counting the sends is enough, unless requests were cancelled or the selection depends on who received what.
#include "analysis/comm/traffic.hpp"
#include "match/matcher.hpp"

namespace otfmill::analysis {
namespace {

using match::no_index;

struct Counts {
  Volumes volumes;
  /// By the processes of sender and receiver: how many more sends than receives there are in the whole trace.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> surplus;
  std::uint64_t cancelled = 0;
  std::uint64_t garbage = 0;

  void merge(const Counts& more, const scan::Renumbering& /*theirs*/) {
    volumes += more.volumes;
    for (const auto& [pair, count] : more.surplus) surplus[pair] += count;
    cancelled += more.cancelled;
    garbage += more.garbage;
  }
  static auto fields(auto& it) { return std::tie(it.volumes, it.surplus, it.cancelled, it.garbage); }
};

class SendCounter final : public scan::Merging<Counts> {
 public:
  explicit SendCounter(const scan::Scanner& scanner)
      : Merging({.contents = {.events = {EventKind::mpi_send, EventKind::mpi_isend, EventKind::mpi_recv,
                                         EventKind::mpi_irecv, EventKind::mpi_probe, EventKind::mpi_request_cancelled}},
                 .locations = match::all_threads(scanner),
                 .merged_everywhere = true}),
        archive_(scanner.archive()),
        filter_(scanner.filter()) {}

 private:
  /// The sends and receives that a piece has with one peer, by communicator and rank.
  struct Link {
    const trace::Location* peer;
    bool is_selected;
    Volume selected{};
    std::int64_t sends = 0;
    std::int64_t receives = 0;
  };

  void add(const scan::Piece& piece, Counts& counts) const override {
    // All these records begin with the peer and the communicator, and have a length or a message's id in this field.
    constexpr std::size_t length_field = 3;
    const trace::Location& own = *piece.location;
    base::KeyIndex keys;
    std::vector<Link> links;
    const auto each = [&](EventKind kind, auto visit) {
      const scan::KindColumns& columns = piece.others.of(kind);
      for (std::size_t row = 0; row < columns.size(); ++row) {
        const auto rank = static_cast<std::uint32_t>(columns.field(0)[row]);
        const auto communicator = static_cast<std::uint32_t>(columns.field(1)[row]);
        const std::uint32_t number = keys.number_of({communicator, rank});
        if (number == links.size()) {
          const trace::Location* peer = archive_.communicators().peer(CommId{communicator}, own, rank);
          links.push_back(
              {peer, filter_.locations[own.index] != 0 || (peer != nullptr && filter_.locations[peer->index] != 0)});
        }
        visit(links[number], columns.field(length_field)[row], piece.times[columns.events[row]]);
      }
    };
    const auto send = [&](Link& link, std::uint64_t bytes, std::int64_t time) {
      ++link.sends;
      counts.garbage += match::is_plausible_length(bytes) ? 0 : 1;
      if (!link.is_selected || !filter_.window.contains(time)) return;
      link.selected.add(bytes);
      counts.volumes.of_size(bytes).add(bytes);
    };
    const auto receive = [](Link& link, std::uint64_t /*bytes*/, std::int64_t /*time*/) { ++link.receives; };
    each(EventKind::mpi_send, send);
    each(EventKind::mpi_isend, send);
    each(EventKind::mpi_recv, receive);
    each(EventKind::mpi_irecv, receive);
    each(EventKind::mpi_probe, [](Link& link, std::uint64_t message, std::int64_t /*time*/) {
      link.receives += message != UINT64_MAX ? 1 : 0;
    });
    counts.cancelled += piece.others.of(EventKind::mpi_request_cancelled).size();
    for (const Link& link : links) {
      const std::uint32_t process = link.peer != nullptr ? link.peer->process : no_index;
      if (link.sends > 0) counts.surplus[{own.process, process}] += link.sends;
      if (link.receives > 0) counts.surplus[{process, own.process}] -= link.receives;
      if (link.selected.messages > 0)
        counts.volumes.of_pair(own.rank, link.peer != nullptr ? link.peer->rank : std::nullopt) += link.selected;
    }
  }

  const trace::Archive& archive_;
  const trace::Filter& filter_;
};

bool selects_whole_processes(const scan::Scanner& scanner) {
  const trace::Locations& locations = scanner.archive().locations();
  const auto& kept = scanner.filter().locations;
  return std::ranges::all_of(locations, [&](const trace::Location& location) {
    return location.type == LocationType::metric ||
           kept[location.index] == kept[locations.processes()[location.process].locations[0]->index];
  });
}

const Traffic& count_matched(scan::Scanner& scanner, match::Matcher& matcher) {
  matcher.want({.messages = true});
  const auto traffic = std::make_shared<Traffic>();
  scanner.add<scan::AfterPass>([&scanner, &matcher, traffic] {
    const trace::Locations& locations = scanner.archive().locations();
    std::vector<Volumes> by_thread(scanner.threads());
    const match::Oddities oddities = matcher.each_message([&](unsigned thread) {
      return [&, thread](const match::Operation* send, const match::Operation* receive) {
        if (send == nullptr || match::is_probe(receive) || !scanner.filter().window.contains(send->time) ||
            !match::keeps_either_end(scanner.filter(), *send, receive))
          return;
        by_thread[thread].add(locations[send->posting.location].rank,
                              send->peer != no_index ? locations[send->peer].rank : std::nullopt, send->bytes);
      };
    });
    for (const std::vector<Volumes>& theirs : scanner.crew().gather(std::move(by_thread))) {
      for (const Volumes& volumes : theirs) traffic->volumes += volumes;
    }
    traffic->notes = oddities.notes(scanner.crew());
  });
  return *traffic;
}

}  // namespace

std::function<std::optional<Traffic>()> count_mpi_messages(scan::Scanner& scanner) {
  if (!scanner.filter().regions.is_whole() || !selects_whole_processes(scanner))
    return [&traffic = count_matched(scanner, scanner.shared<match::Matcher>())] { return traffic; };
  return [&scanner, &counts = scanner.shared<SendCounter>().result(),
          matched = static_cast<const Traffic*>(nullptr)]() mutable -> std::optional<Traffic> {
    if (matched != nullptr) return *matched;
    match::Oddities oddities;
    oddities.add(match::Oddity::garbage_send, counts.garbage);
    for (const auto& [pair, surplus] : counts.surplus)
      oddities.add(surplus > 0 ? match::Oddity::lone_send : match::Oddity::lone_receive, std::abs(surplus));
    const bool has_lone_sends = std::ranges::any_of(counts.surplus, [](const auto& entry) { return entry.second > 0; });
    if (!has_lone_sends || (counts.cancelled == 0 && std::ranges::count(scanner.filter().locations, 0) == 0))
      return Traffic{counts.volumes, oddities.notes()};
    matched = &count_matched(scanner, scanner.add<match::Matcher>());
    return std::nullopt;
  };
}

}  // namespace otfmill::analysis
