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
  return std::max(plan.extent(chunk).bytes, least);
}

std::vector<std::uint64_t> file_weights(const scan::ScanPlan& plan) {
  std::vector<std::uint64_t> weights(plan.files.size());
  for (const scan::ScanPlan::Chunk chunk : plan.chunks) weights[chunk.file] += weight_of(plan, chunk);
  return weights;
}

std::uint64_t total_of(const std::vector<std::uint64_t>& weights) {
  return std::accumulate(weights.begin(), weights.end(), std::uint64_t{0});
}

Stretch stretch_of(const scan::EventFile& file) {
  return {file.location->index, file.bytes, file.has_definitions, file.first_chunk, file.end_chunk};
}

/// Files that go to one rank.
struct Bundle {
  std::uint64_t weight = 0;
  std::vector<std::size_t> files;
};

/// A bundle for each process name or, if that would weigh more than `most`, for each of its locations.
std::vector<Bundle> bundle_files(const scan::ScanPlan& plan, const std::vector<std::uint64_t>& weights,
                                 std::uint64_t most) {
  std::map<std::uint32_t, Bundle> by_process;
  for (std::size_t file = 0; file < plan.files.size(); ++file) {
    Bundle& bundle = by_process[plan.files[file].location->process];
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
  std::vector<Share> shares(ranks);
  for (std::size_t file = 0; file < plan.files.size(); ++file)
    shares[owners[file]].stretches.push_back(stretch_of(plan.files[file]));
  return shares;
}

}  // namespace

std::vector<Share> share_chunks(const scan::ScanPlan& plan, std::size_t ranks) {
  const std::uint64_t weight_per_rank = total_of(file_weights(plan)) / ranks + 1;
  std::vector<Share> shares(ranks);
  std::uint64_t dealt = 0;
  Share* previous = nullptr;
  for (const scan::ScanPlan::Chunk chunk : plan.chunks) {
    const scan::EventFile& file = plan.files[chunk.file];
    const std::uint64_t weight = weight_of(plan, chunk);
    Share& share = shares[(dealt + weight / 2) / weight_per_rank];
    dealt += weight;
    const bool begins_file = chunk.index == file.first_chunk;
    if (begins_file || &share != previous) {
      if (!begins_file && previous != nullptr) previous->hands_over = true;
      share.stretches.push_back(stretch_of(file));
      share.stretches.back().first_chunk = chunk.index;
    }
    share.stretches.back().end_chunk = chunk.index + 1;
    previous = &share;
  }
  return shares;
}

std::vector<Share> share_processes(const scan::ScanPlan& plan, std::size_t ranks) {
  return deal_bundles(plan, bundle_files(plan, file_weights(plan), UINT64_MAX), ranks);
}

std::vector<Share> share_locations(const scan::ScanPlan& plan, std::size_t ranks) {
  constexpr std::uint64_t fewest_bundles_per_rank = 8;
  const std::vector<std::uint64_t> weights = file_weights(plan);
  return deal_bundles(plan, bundle_files(plan, weights, total_of(weights) / ranks / fewest_bundles_per_rank), ranks);
}

scan::ScanPlan plan_share(const trace::Archive& archive, const trace::Filter& filter, const Share& share,
                          unsigned threads) {
  std::vector<scan::EventFile> files;
  files.reserve(share.stretches.size());
  for (const Stretch& stretch : share.stretches) {
    files.push_back({&archive.locations()[stretch.location], stretch.file_bytes, stretch.has_definitions,
                     stretch.first_chunk, stretch.end_chunk});
  }
  if (share.handover) {
    auto handover = std::make_shared<scan::Handover>(*share.handover);
    for (scan::OpenCall& call : handover->stack) call.region = archive.regions().index_of({call.region});
    files.front().handover = std::move(handover);
  }
  return {archive, filter, std::move(files), threads, {}};
}

}  // namespace otfmill::distributed
