/* Adds a program's own structure to what `otfmill record` records. See docs/recording.md.
 *
 * There is nothing to link: this header finds the recorder when the program starts. Without one, each call costs a
 * branch. Every function may be called from any thread, also before MPI_Init and after MPI_Finalize. */
#ifndef OTFMILL_RECORD_H
#define OTFMILL_RECORD_H

/* NOLINTBEGIN: this is C, which the checks for C++ do not suit. */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles. They belong to one process, and are 0 when nothing is recorded. */
typedef uint32_t otfmill_region;
typedef uint32_t otfmill_counter;

/* An active message's id: unique in the job, below 2^53, and 0 for a message that is not traced. */
typedef uint64_t otfmill_message;

/* The levels of tracing, to be combined with |. */
enum { OTFMILL_TRACE_MPI = 1, OTFMILL_TRACE_ASYNC = 2, OTFMILL_TRACE_HOPS = 4, OTFMILL_TRACE_ALL = 7 };

/* The destination of a message that every rank handles. */
enum { OTFMILL_BROADCAST = -1 };

/* Not for direct use. Built programs depend on this layout, so a change needs a new version beside it. */
struct otfmill_recorder_v1 {
  unsigned levels;
  otfmill_region (*define_region)(const char*);
  void (*region_begin)(otfmill_region);
  void (*region_end)(otfmill_region);
  otfmill_counter (*define_counter)(const char*, const char*);
  void (*counter_set)(otfmill_counter, double);
  void (*note)(const char*);
  void (*set_recording)(int);
  void (*set_levels)(unsigned, int);
  int (*set_internal)(int);
  otfmill_message (*message_issue)(int, uint64_t, otfmill_region);
  void (*message_forward)(otfmill_message, int);
  unsigned (*handler_begin)(otfmill_message, otfmill_region);
  void (*handler_end)(unsigned);
  void (*buffer_flush)(int, uint64_t, uint64_t);
  void (*barrier_begin)(uint64_t, uint64_t, uint64_t);
  void (*barrier_end)(uint64_t, uint64_t, uint64_t);
};

extern const struct otfmill_recorder_v1* otfmill_recorder_ __attribute__((visibility("hidden")));
__attribute__((weak)) const struct otfmill_recorder_v1* otfmill_recorder_;

__attribute__((constructor(101))) static void otfmill_find_recorder_(void) {
  const struct otfmill_recorder_v1* (*find)(void);
  void* const program = dlopen(NULL, RTLD_LAZY);
  void* const symbol = program ? dlsym(program, "otfmill_find_recorder_v1") : NULL;
  memcpy(&find, &symbol, sizeof find);
  if (symbol) otfmill_recorder_ = find();
  if (!symbol) dlerror();
}

/* Whether any of these levels is being recorded now. */
static inline int otfmill_tracing(unsigned levels) {
  return otfmill_recorder_ && (__atomic_load_n(&otfmill_recorder_->levels, __ATOMIC_RELAXED) & levels) != 0;
}

/* Switches levels on or off, in the whole process. */
static inline void otfmill_set_levels(unsigned levels, int on) {
  if (otfmill_recorder_) otfmill_recorder_->set_levels(levels, on);
}

/* Switches all recording off or on, in the whole process. A call whose begin was recorded still gets its end. */
static inline void otfmill_set_recording(int on) {
  if (otfmill_recorder_) otfmill_recorder_->set_recording(on);
}

/* Says whether this thread now runs a runtime's own code (1) or the application's (0), and returns what held before. */
static inline int otfmill_set_internal(int internal) {
  return otfmill_recorder_ ? otfmill_recorder_->set_internal(internal) : 0;
}

/* One name gives one handle. This takes a lock, so keep the handle. */
static inline otfmill_region otfmill_define_region(const char* name) {
  return otfmill_recorder_ ? otfmill_recorder_->define_region(name) : 0;
}

static inline void otfmill_region_begin(otfmill_region region) {
  if (otfmill_recorder_) otfmill_recorder_->region_begin(region);
}

/* Also ends the regions that are still open inside it. It does nothing if the region is not open in this thread. */
static inline void otfmill_region_end(otfmill_region region) {
  if (otfmill_recorder_) otfmill_recorder_->region_end(region);
}

static inline otfmill_counter otfmill_define_counter(const char* name, const char* unit) {
  return otfmill_recorder_ ? otfmill_recorder_->define_counter(name, unit) : 0;
}

static inline void otfmill_counter_set(otfmill_counter counter, double value) {
  if (otfmill_recorder_) otfmill_recorder_->counter_set(counter, value);
}

static inline void otfmill_note(const char* text) {
  if (otfmill_recorder_) otfmill_recorder_->note(text);
}

/* Active messages: see docs/active-messages.md. Ranks are those of MPI_COMM_WORLD. */

/* Returns the id that the runtime carries along with the message. */
static inline otfmill_message otfmill_message_issue(int destination, uint64_t bytes, otfmill_region handler) {
  if (!otfmill_tracing(OTFMILL_TRACE_ASYNC | OTFMILL_TRACE_HOPS)) return 0;
  return otfmill_recorder_->message_issue(destination, bytes, handler);
}

/* This rank passes on a message that is meant for another. */
static inline void otfmill_message_forward(otfmill_message message, int next) {
  if (otfmill_tracing(OTFMILL_TRACE_HOPS)) otfmill_recorder_->message_forward(message, next);
}

/* Call it for every message, also when the id is 0, and give the result to otfmill_handler_end. */
static inline unsigned otfmill_handler_begin(otfmill_message message, otfmill_region handler) {
  return otfmill_tracing(OTFMILL_TRACE_ASYNC) ? otfmill_recorder_->handler_begin(message, handler) : 0;
}

static inline void otfmill_handler_end(unsigned run) {
  if (run != 0) otfmill_recorder_->handler_end(run);
}

static inline void otfmill_buffer_flush(int destination, uint64_t bytes, uint64_t messages) {
  if (otfmill_tracing(OTFMILL_TRACE_HOPS)) otfmill_recorder_->buffer_flush(destination, bytes, messages);
}

/* The counts are this rank's, since the runtime started. */
static inline void otfmill_barrier_begin(uint64_t sent, uint64_t handled, uint64_t pending_bytes) {
  if (otfmill_recorder_) otfmill_recorder_->barrier_begin(sent, handled, pending_bytes);
}

static inline void otfmill_barrier_end(uint64_t sent, uint64_t handled, uint64_t pending_bytes) {
  if (otfmill_recorder_) otfmill_recorder_->barrier_end(sent, handled, pending_bytes);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
