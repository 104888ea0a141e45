#include "record/liveness.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <map>
#include <sstream>
#include <thread>

#include "format/file.hpp"
#include "otfmill/error.hpp"
#include "record/file_system.hpp"

namespace otfmill::record {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

/// A launcher may return a moment before the ranks that it has killed are gone.
constexpr std::chrono::seconds time_to_die{2};
constexpr auto heartbeat_patience = 3 * heartbeat_period + std::chrono::seconds(1);
/// Hosts' clocks are taken to agree within this many seconds.
constexpr std::time_t stale_heartbeat_seconds = 300;

Deadline deadline_in(std::chrono::seconds time) { return std::chrono::steady_clock::now() + time; }
bool has_passed(Deadline deadline) { return std::chrono::steady_clock::now() > deadline; }

const std::string& own_id_space() {
  static const std::string space = [] {
    const std::string boot = kernel_file("/proc/sys/kernel/random/boot_id");
    std::error_code unknown;
    return boot.substr(0, boot.find('\n')) + " " + std::filesystem::read_symlink("/proc/self/ns/pid", unknown).string();
  }();
  return space;
}

/// 0 unless the process lives.
std::int64_t start_time_of(std::int64_t process) {
  const std::string status = kernel_file("/proc/" + std::to_string(process) + "/stat");
  // After the name come the state and, 19 fields later, the time: see proc(5).
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z" || field == "X") return 0;
  for (int skipped = 0; skipped < 18; ++skipped) fields >> field;
  std::int64_t time = 0;
  fields >> time;
  return time;
}

[[noreturn]] void refuse_running_rank(const ProcessPaths& process) {
  throw FileError(process.folder + ": this rank is still running; end the job first");
}

/// Returns whether the process ran where this host can see it.
bool refuse_if_seen_running(const ProcessPaths& process, Deadline deadline) {
  constexpr std::uint64_t first_lines_bytes = 1024;
  const ProcessIdentity identity =
      parse_journal(read_text(process.journal(), first_lines_bytes), process.journal()).process;
  const bool visible = identity.start_time != 0 && identity.id_space == own_id_space();
  while ((visible && start_time_of(identity.id) == identity.start_time) || is_locked(process.journal())) {
    if (has_passed(deadline)) refuse_running_rank(process);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return visible;
}

}  // namespace

ProcessIdentity own_identity() { return {::getpid(), start_time_of(::getpid()), own_id_space()}; }

void lock_journal(int descriptor) {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  ::fcntl(descriptor, F_SETLK, &lock);
}

bool is_locked(const std::string& journal) {
  const int descriptor = ::open(journal.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool locked = ::fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  ::close(descriptor);
  return locked;
}

void write_heartbeat(const ProcessPaths& process) {
  const std::string time = std::to_string(std::time(nullptr)) + "\n";
  // Closing the file is what shows the change to other hosts.
  format::File file(process.heartbeat(), format::File::Mode::write);
  file.write(0, {reinterpret_cast<const unsigned char*>(time.data()), time.size()});
  file.close();
}

void refuse_if_rank_runs(const RecordingPaths& paths, std::int64_t rank) {
  refuse_if_seen_running({paths.process(rank)}, deadline_in(time_to_die));
}

void refuse_if_running(const RecordingPaths& paths, const std::vector<std::int64_t>& ranks) {
  std::map<std::int64_t, std::string> recent_heartbeats;
  const Deadline all_dead = deadline_in(time_to_die);
  for (const std::int64_t rank : ranks) {
    const ProcessPaths process{paths.process(rank)};
    if (refuse_if_seen_running(process, all_dead)) continue;
    const std::string heartbeat = read_text(process.heartbeat());
    if (std::strtoll(heartbeat.c_str(), nullptr, 10) > std::time(nullptr) - stale_heartbeat_seconds)
      recent_heartbeats[rank] = heartbeat;
  }
  for (const Deadline silent = deadline_in(heartbeat_patience); !recent_heartbeats.empty() && !has_passed(silent);) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    for (const auto& [rank, heartbeat] : recent_heartbeats) {
      const ProcessPaths process{paths.process(rank)};
      if (read_text(process.heartbeat()) != heartbeat) refuse_running_rank(process);
    }
  }
}

}  // namespace otfmill::record
