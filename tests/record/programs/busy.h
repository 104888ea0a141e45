/* Functions that use CPU time under their own names, for programs that are sampled. */
#ifndef BUSY_H
#define BUSY_H

#define OWN_FRAME __attribute__((noinline))
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("")

#define SPIN(turns)                                                              \
  for (unsigned long turn = 0, value = 1; turn < (unsigned long)(turns); ++turn) \
  __asm__ volatile("imul %0, %0" : "+r"(value))

/* A turn takes about a nanosecond. The line keeps the compiler from merging equal functions. */
#define TURNS(seconds) ((long)((seconds)*1e9) + __LINE__)
#define BUSY(seconds) SPIN(TURNS(seconds))

#endif
