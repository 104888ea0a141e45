#include "distributed/shares.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <queue>

namespace otfmill::distributed {
namespace {

/// In bytes. Even the smallest file costs something to open.
std::uint64_t weight_of(const scan::ScanPlan& plan, scan::ScanPlan::Chunk chunk) {
  constexpr std::uint64_t least = 4096;
  return std::max(plan.bytes_of(chunk), least);
}

std::vector<std::uint64_t> file_weights(const scan::ScanPlan& plan) {
  std::vector<std::uint64_t> weights(plan.files.size());
  for (const scan::ScanPlan::Chunk chunk : plan.chunks) weights[chunk.file] += weight_of(plan, chunk);
  return weights;
}

std::uint64_t total_of(const std::vector<std::uint64_t>& weights) {
  return std::accumulate(weights.begin(), weights.end(), std::uint64_t{0});
}

FilePart part_of(const scan::EventFile& file) {
  return {file.location->index, file.bytes, file.has_definitions, file.is_peer, file.first_chunk, file.end_chunk};
}

std::vector<Share> empty_shares(const scan::ScanPlan& plan, std::size_t ranks) {
  std::vector<Share> shares(ranks, {.order = plan.order});
  shares[0].findings = plan.findings;
  return shares;
}

/// Files that go to one rank.
struct Bundle {
  std::uint64_t weight = 0;
  std::vector<std::size_t> files;
};

/// A bundle for each number or process or, if that would weigh more than `most`, for each of its locations.
std::vector<Bundle> bundle_files(const scan::ScanPlan& plan, const std::vector<std::uint64_t>& weights,
                                 std::span<const std::uint32_t> together, std::uint64_t most) {
  std::map<std::uint32_t, Bundle> by_process;
  for (std::size_t file = 0; file < plan.files.size(); ++file) {
    const trace::Location& location = *plan.files[file].location;
    Bundle& bundle = by_process[together.empty() ? location.process : together[location.index]];
    bundle.weight += weights[file];
    bundle.files.push_back(file);
  }
  std::vector<Bundle> bundles;
  for (auto& [process, bundle] : by_process) {
    if (bundle.weight <= most) {
      bundles.push_back(std::move(bundle));
      continue;
    }
    for (const std::size_t file : bundle.files) bundles.push_back({weights[file], {file}});
  }
  return bundles;
}

/// The heaviest first, each to the rank that has least so far. A share keeps the plan's order.
std::vector<Share> deal_bundles(const scan::ScanPlan& plan, std::vector<Bundle> bundles, std::size_t ranks) {
  std::sort(bundles.begin(), bundles.end(), [](const Bundle& a, const Bundle& b) { return a.weight > b.weight; });
  using WeightAndRank = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<WeightAndRank, std::vector<WeightAndRank>, std::greater<>> lightest;
  for (std::size_t rank = 0; rank < ranks; ++rank) lightest.emplace(0, rank);
  std::vector<std::size_t> owners(plan.files.size());
  for (const Bundle& bundle : bundles) {
    const auto [weight, rank] = lightest.top();
    lightest.pop();
    lightest.emplace(weight + bundle.weight, rank);
    for (const std::size_t file : bundle.files) owners[file] = rank;
  }
  std::vector<Share> shares = empty_shares(plan, ranks);
  for (std::size_t file = 0; file < plan.files.size(); ++file)
    shares[owners[file]].parts.push_back(part_of(plan.files[file]));
  return shares;
}

}  // namespace

std::vector<Share> share_chunks(const scan::ScanPlan& plan, std::size_t ranks) {
  const std::uint64_t weight_per_rank = total_of(file_weights(plan)) / ranks + 1;
  std::vector<Share> shares = empty_shares(plan, ranks);
  std::uint64_t dealt = 0;
  Share* previous = nullptr;
  for (const scan::ScanPlan::Chunk chunk : plan.chunks) {
    const scan::EventFile& file = plan.files[chunk.file];
    const std::uint64_t weight = weight_of(plan, chunk);
    Share& share = shares[(dealt + weight / 2) / weight_per_rank];
    dealt += weight;
    const bool begins_file = chunk.index == file.first_chunk;
    if (begins_file || &share != previous) {
      if (!begins_file && previous != nullptr) previous->hands_over = share.takes_over = true;
      share.parts.push_back(part_of(file));
      share.parts.back().first_chunk = chunk.index;
    }
    share.parts.back().end_chunk = chunk.index + 1;
    previous = &share;
  }
  return shares;
}

std::vector<Share> share_locations(const scan::ScanPlan& plan, std::span<const std::uint32_t> together,
                                   std::size_t ranks) {
  constexpr std::uint64_t fewest_bundles_per_rank = 8;
  const std::vector<std::uint64_t> weights = file_weights(plan);
  const std::uint64_t most = together.empty() ? total_of(weights) / ranks / fewest_bundles_per_rank : UINT64_MAX;
  return deal_bundles(plan, bundle_files(plan, weights, together, most), ranks);
}

scan::ScanPlan plan_share(const trace::Archive& archive, const Share& share, unsigned threads) {
  std::vector<scan::EventFile> files;
  files.reserve(share.parts.size());
  for (const FilePart& part : share.parts) {
    files.push_back({&archive.locations()[part.location], part.file_bytes, part.has_definitions, part.is_peer,
                     part.first_chunk, part.end_chunk});
  }
  if (share.handover) files.front().handover = std::make_shared<scan::Handover>(*share.handover);
  if (share.takes_over && !share.handover) files.front().first_consumed = std::exchange(files.front().first_chunk, 0);
  return {archive, std::move(files), share.order, threads, share.findings};
}

}  // namespace otfmill::distributed
