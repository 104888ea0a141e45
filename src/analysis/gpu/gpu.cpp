#include "analysis/gpu/gpu.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace otfmill::analysis {
namespace {

using table::column;
using table::only_if;
using table::time_column;

enum class GpuBy : std::uint8_t { device, kernel, transfer };

CopySums copies_of(const DeviceSums& device) {
  CopySums all;
  for (const CopySums& copies : device.copies) all.add(copies);
  return all;
}

Result rows_by_device(const scan::Scanner& scanner, const DeviceUse& use) {
  using enum ColumnType;
  Result result{table::Batch(table::make_schema(
      {.name = "gpu_devices",
       .doc = "How busy each process keeps its devices.",
       .columns = {column("process", text, "The process's name.")
                       .from(scanner.archive().locations().process_names())
                       .titled("Process"),
                   table::rank_column("rank", "In MPI_COMM_WORLD.").as(table::InText::hidden),
                   column("device", text, "The device's name.").titled("Device"),
                   column("kernels", int64, "How many ran.").titled("Kernels"),
                   time_column("busy_ns", "The time in which some kernel runs.").titled("Busy"),
                   time_column("idle_ns", "The rest of the run.").titled("Idle"),
                   column("utilisation_percent", float64, "Of the run.")
                       .or_null()
                       .in(table::Unit::percent)
                       .titled("Utilisation"),
                   column("transfers", int64, "The copies from, to and within it.").titled("Copies"),
                   table::bytes_column("bytes", "Their size.").titled("Volume"),
                   time_column("copy_ns", "The time in which some copy runs.").titled("Copying"),
                   time_column("overlap_ns", "The part of that in which a kernel runs too.").titled("Overlap")},
       .weight = "busy_ns"}))};
  if (std::ranges::none_of(use.sums().devices, &DeviceSums::has_events)) return result;
  const trace::Window events = scanner.find_span().value_or(trace::Window{0, 0});
  if (!scanner.filter().window.overlaps(events.from, events.to)) return result;
  const std::int64_t run = events.within(scanner.filter().window).length();
  for (std::size_t index = 0; index < use.devices().all().size(); ++index) {
    const auto& [name, stream] = use.devices().all()[index];
    const DeviceSums& device = use.sums().devices[index];
    if (!device.has_events) continue;
    const CopySums copies = copies_of(device);
    const std::int64_t whole = std::max(run, device.busy);
    result.table.add_row(stream->process_name, stream->rank, name, device.kernels, device.busy, whole - device.busy,
                         only_if(whole > 0, 100 * static_cast<double>(device.busy) / static_cast<double>(whole)),
                         copies.transfers, base::saturated(copies.bytes), device.copying, device.overlap);
  }
  return result;
}

Result rows_by_kernel(const scan::Scanner& scanner, const DeviceUse& use) {
  using enum ColumnType;
  const std::shared_ptr<base::Dictionary>& names = scanner.archive().regions().names();
  Result result{table::Batch(table::make_schema(
      {.name = "gpu_kernels",
       .doc = "The kernels of all devices.",
       .columns = {column("name", text, "The kernel's name.").from(names).titled("Kernel"),
                   column("calls", int64, "How often it ran.").titled("Calls"),
                   time_column("time_ns", "The sum of its calls.").titled("Time"),
                   time_column("min_ns", "The shortest call.").titled("Min"),
                   column("mean_ns", float64, "The mean call.").in(table::Unit::nanoseconds).titled("Mean"),
                   time_column("max_ns", "The longest call.").titled("Max"),
                   column("linked", int64, "The calls whose launch was found.").as(table::InText::hidden),
                   column("mean_delay_ns", float64, "From the start of the launch to that of the kernel.")
                       .or_null()
                       .in(table::Unit::nanoseconds)
                       .titled("Mean delay"),
                   time_column("max_delay_ns", "The longest such delay.").or_null().titled("Max delay")},
       .weight = "time_ns"}))};
  std::vector<std::pair<std::uint32_t, KernelSums>> kernels(use.sums().kernels.begin(), use.sums().kernels.end());
  std::ranges::sort(kernels, [&](const auto& a, const auto& b) {
    return std::tie(b.second.time, (*names)[a.first]) < std::tie(a.second.time, (*names)[b.first]);
  });
  KernelSums all;
  for (const auto& [name, kernel] : kernels) {
    const auto& [linked, delay, longest_delay] = kernel.delays;
    result.table.add_row(name, kernel.calls, base::saturated(kernel.time), kernel.least,
                         static_cast<double>(kernel.time) / static_cast<double>(kernel.calls), kernel.most, linked,
                         only_if(linked > 0, static_cast<double>(delay) / static_cast<double>(linked)),
                         only_if(linked > 0, longest_delay));
    all.add(kernel);
  }
  if (all.delays.kernels > 0)
    result.notes.push_back(
        {NoteKind::assumption, "Delays are inferred: kernels are linked to launches by their order."});
  if (all.delays.kernels < all.calls) {
    result.notes.push_back(
        {NoteKind::assumption,
         fmt::format(
             "No delay is known for {} of {}: their launches are not in the selection, or cannot be told apart.",
             base::with_separators(all.calls - all.delays.kernels), base::counted(all.calls, "kernel call"))});
  }
  return result;
}

Result rows_by_direction(const scan::Scanner& /*scanner*/, const DeviceUse& use) {
  using enum ColumnType;
  Result result{table::Batch(table::make_schema(
      {.name = "gpu_transfers",
       .doc = "The copies of all devices.",
       .columns =
           {column("direction", text, "From where to where.").in(table::Unit::words).titled("Direction"),
            column("transfers", int64, "How many copies.").titled("Copies"),
            table::bytes_column("bytes", "Their size.").titled("Volume"),
            time_column("time_ns", "The sum of their times.").titled("Time"),
            column("bytes_per_second", float64, "bytes / time_ns.")
                .or_null()
                .in(table::Unit::bytes_per_second)
                .titled("Bandwidth"),
            time_column("overlap_ns", "The time in which a device runs such a copy and a kernel.").titled("Overlap")},
       .weight = "time_ns"}))};
  for (std::size_t direction = 0; direction < match::copy_directions; ++direction) {
    CopySums all;
    for (const DeviceSums& device : use.sums().devices) all.add(device.copies[direction]);
    if (all.transfers == 0) continue;
    result.table.add_row(
        match::direction_names[direction], all.transfers, base::saturated(all.bytes), base::saturated(all.time),
        only_if(all.time > 0 && all.bytes > 0, 1e9 * static_cast<double>(all.bytes) / static_cast<double>(all.time)),
        base::saturated(all.overlap));
  }
  return result;
}

Result gpu_result(const scan::Scanner& scanner, const DeviceUse& use, GpuBy by) {
  constexpr std::array make_rows{rows_by_device, rows_by_kernel, rows_by_direction};
  constexpr std::array nouns{"events of a GPU", "GPU kernels", "copies from or to a GPU"};
  Result result = make_rows[static_cast<std::size_t>(by)](scanner, use);
  if (result.table.rows() == 0)
    result.notes.push_back(
        {NoteKind::no_data, fmt::format("No data: the selection has no {}.", nouns[static_cast<std::size_t>(by)])});
  if (const std::uint64_t count = use.sums().unfinished_kernels; count > 0 && by != GpuBy::transfer)
    result.notes.push_back({NoteKind::assumption, base::counted(count, "kernel") +
                                                      " without an end: counted until the stream's last event."});
  if (const std::uint64_t count = use.sums().unfinished_copies; count > 0 && by != GpuBy::kernel)
    result.notes.push_back({NoteKind::distortion, base::counted(count, "transfer") +
                                                      " without a completion: counted with bytes, but no time."});
  CopySums copies;
  for (const DeviceSums& device : use.sums().devices) copies.add(copies_of(device));
  if (copies.transfers > 0 && copies.bytes == 0 && by != GpuBy::kernel)
    result.notes.push_back(
        {NoteKind::assumption, "The trace gives every copy a size of 0, so their bytes are not known."});
  return result;
}

Start start_gpu(GpuBy by) {
  return [by](scan::Scanner& scanner) -> Step {
    auto& use = scanner.shared<DeviceUse>();
    if (by == GpuBy::kernel) use.link_launches();
    return [&scanner, &use, by] { return gpu_result(scanner, use, by); };
  };
}

}  // namespace

bool has_devices(const trace::Archive& archive) {
  return std::ranges::count(archive.locations(), LocationType::accelerator_stream, &trace::Location::type) > 0;
}

Declaration declare_gpu() {
  return {.name = "gpu",
          .summary = "Show how busy the GPUs are, with their kernels and copies",
          .examples = {"run", "run --by kernel --from 2s", "run --by transfer -o copies.csv"},
          .options = {{"by",
                       Option::Kind::value,
                       "What to have a row for (default: device)",
                       "",
                       {"device", "kernel", "transfer"}}},
          .configure = [](const Arguments& arguments) { return start_gpu(arguments.choice<GpuBy>("by")); },
          .sections = {
              {"gpu",
               "GPUs",
               "A device is busy while some kernel runs on it. A kernel's delay is the time since its launch began.",
               {{"gpu_devices", "Devices"},
                {"gpu_kernels", "Kernels", {{"by", {"kernel"}}}},
                {"gpu_transfers", "Copies", {{"by", {"transfer"}}}}},
               has_devices}}};
}

}  // namespace otfmill::analysis
