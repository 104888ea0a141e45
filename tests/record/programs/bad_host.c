/* Preloaded into a test's ranks, this gives them a wrong clock or a poor disk.
 *
 *   CLOCK_SKEW_SECONDS, CLOCK_DRIFT   CLOCK_MONOTONIC is ahead by the first, and gains the second in each second
 *   DISK_FULL_AT                      a write at this offset of any file, or beyond, finds no space
 *   DISK_FULL_AT_START                no space can be reserved
 *   PLAIN_FILES                       a recording's files have no shared mappings, locks or hard links
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static int is_plain_file(int descriptor) {
  char entry[32];
  char path[4096] = "";
  if (descriptor < 0 || setting("PLAIN_FILES") == 0) return 0;
  snprintf(entry, sizeof entry, "/proc/self/fd/%d", descriptor);
  return readlink(entry, path, sizeof path - 1) > 0 && strstr(path, "traces.unfinished") != NULL;
}

static long refuse(int error) {
  errno = error;
  return -1;
}

void* mmap(void* addr, size_t len, int prot, int flags, int fd, off_t offset) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (void*)(is_plain_file(fd) ? refuse(ENODEV) : syscall(SYS_mmap, addr, len, prot, flags, fd, offset));
}

int fcntl(int fd, int cmd, ...) {
  va_list rest;
  va_start(rest, cmd);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  return (int)(cmd == F_SETLK && is_plain_file(fd) ? refuse(ENOSYS) : syscall(SYS_fcntl, fd, cmd, argument));
}

int link(const char* from, const char* to) {
  return setting("PLAIN_FILES") > 0 ? (int)refuse(EPERM) : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
