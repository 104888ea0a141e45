#include "analysis/comm/comm.hpp"

#include "analysis/comm/traffic.hpp"
#include "match/active_messages.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

Result volume_rows(const Traffic& traffic, CommBy by) {
  return {by == CommBy::size ? traffic.volumes.size_rows() : traffic.volumes.pair_rows(), traffic.notes};
}

Step start_mpi(scan::Scanner& scanner, CommBy by, bool overview) {
  if (by == CommBy::operation) return count_collectives(scanner);
  return [messages = count_mpi_messages(scanner), collectives = overview ? count_collectives(scanner) : Step(),
          by]() -> std::optional<Result> {
    const std::optional<Traffic> traffic = messages();
    const std::optional<Result> more = collectives ? collectives() : std::nullopt;
    if (!traffic || (collectives && !more)) return std::nullopt;
    Result result = volume_rows(*traffic, by);
    if (more) {
      result.more = {traffic->volumes.size_rows(), more->table};
      base::append(result.notes, more->notes);
    }
    return result;
  };
}

Step start_async(scan::Scanner& scanner, CommBy by, bool overview) {
  return [&traffic = count_active_messages(scanner), by, overview] {
    Result result = by == CommBy::handler ? Result{*traffic.by_handler, traffic.notes} : volume_rows(traffic, by);
    if (overview) result.more = {traffic.volumes.size_rows(), *traffic.by_handler};
    return result;
  };
}

}  // namespace

Start start_comm(const CommOptions& options, bool overview) {
  if (options.by == CommBy::operation && options.level != CommLevel::mpi)
    throw UsageError("only the level 'mpi' can be grouped by operation");
  if (options.by == CommBy::handler && options.level != CommLevel::async)
    throw UsageError("only the level 'async' can be grouped by handler");
  const auto start = options.level == CommLevel::mpi ? start_mpi : start_async;
  return [=](scan::Scanner& scanner) { return start(scanner, options.by, overview); };
}

Declaration declare_comm() {
  using enum Option::Kind;
  return {.name = "comm",
          .summary = "Show who sends how much to whom",
          .examples = {"run", "run --by size --format csv", "run --level async"},
          .options = {{"level", value, "MPI's messages (default), or active messages", "", {"mpi", "async"}},
                      {"by",
                       value,
                       "Give only this table (default: pair, and in text the others too)",
                       "",
                       {"pair", "size", "operation", "handler"}}},
          .configure =
              [](const Arguments& arguments) {
                return start_comm({arguments.choice<CommLevel>("level"), arguments.choice<CommBy>("by")},
                                  arguments.for_people() && !arguments.has("by"));
              },
          .sections = {{"messages",
                        "Communication",
                        "",
                        {{"messages", "Pairs of ranks", {{"by", {"pair"}}}},
                         {"collectives", "Collectives", {{"by", {"operation"}}}}}},
                       {"active_messages",
                        "Active messages",
                        "",
                        {{"active_messages", "Pairs of ranks", {{"level", {"async"}}, {"by", {"pair"}}}},
                         {"handlers", "Handlers", {{"level", {"async"}}, {"by", {"handler"}}}}},
                        match::has_active_messages}}};
}

}  // namespace otfmill::analysis
