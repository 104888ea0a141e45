// Gives the number of samples and the range of each metric, from column batches.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <otfmill/trace.hpp>

namespace {

struct Series {
  unsigned long long samples = 0;
  double least = INFINITY;
  double greatest = -INFINITY;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw otfmill::UsageError("usage: read_metrics TRACE");
  const otfmill::Trace trace(argv[1]);

  std::map<std::string, Series> metrics;
  for (const otfmill::Table& batch : trace.table("metrics")) {
    const otfmill::Column names = batch.column("name");
    const otfmill::Column values = batch.column("value");
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      Series& series = metrics[std::string(names.text(row))];
      ++series.samples;
      series.least = std::min(series.least, values.real(row));
      series.greatest = std::max(series.greatest, values.real(row));
    }
  }
  for (const auto& [name, series] : metrics) {
    std::printf("%s: %llu samples from %.17g to %.17g\n", name.c_str(), series.samples, series.least, series.greatest);
  }
} catch (const otfmill::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
