/* Preloaded into a test's ranks, this gives them a wrong clock or a small disk.
 *
 *   CLOCK_SKEW_SECONDS, CLOCK_DRIFT   CLOCK_MONOTONIC is ahead by the first, and gains the second in each second
 *   DISK_FULL_AT                      a write at this offset of any file, or beyond, finds no space
 *   DISK_FULL_AT_START                no space can be reserved
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double setting(const char* name) {
  const char* const text = getenv(name);
  return text != NULL ? strtod(text, NULL) : 0;
}

int clock_gettime(clockid_t clock_id, struct timespec* tp) {
  const int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
  if (result != 0 || clock_id != CLOCK_MONOTONIC) return result;
  const long long truth = tp->tv_sec * 1000000000LL + tp->tv_nsec;
  const long long wrong =
      truth + (long long)(setting("CLOCK_SKEW_SECONDS") * 1e9 + setting("CLOCK_DRIFT") * (double)truth);
  tp->tv_sec = wrong / 1000000000;
  tp->tv_nsec = wrong % 1000000000;
  return 0;
}

ssize_t pwrite(int fd, const void* buf, size_t n, off_t offset) {
  if (setting("DISK_FULL_AT") > 0 && (double)offset >= setting("DISK_FULL_AT")) {
    errno = ENOSPC;
    return -1;
  }
  return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int posix_fallocate(int fd, off_t offset, off_t len) {
  if (setting("DISK_FULL_AT_START") > 0) return ENOSPC;
  return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}
