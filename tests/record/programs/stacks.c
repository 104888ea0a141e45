/* Optimised code without frame pointers, for test_stacks.py. The first argument chooses what it does. */
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "busy.h"
#include "cases.h"

static int rank;

OWN_FRAME static void heavy(long turns) { SPIN(3 * turns); }
OWN_FRAME static void light(long turns) { SPIN(turns); }

OWN_FRAME static void from_left(void) {
  MPI_Barrier(MPI_COMM_SELF); /* the left call */
  STAY();
}

OWN_FRAME static void from_right(void) {
  for (int i = 0; i < 2; ++i) MPI_Barrier(MPI_COMM_SELF);
  STAY();
}

OWN_FRAME static void shares(long turns) {
  const long steps = TURNS(1.6) / (4 * turns);
  for (long step = 0; step < steps; ++step) {
    heavy(turns);
    from_left();
    light(turns);
    from_right();
  }
  printf("%ld\n", steps);
}

OWN_FRAME static void asleep(void) {
  sleep(3);
  STAY();
}

OWN_FRAME static void in_region(void) { BUSY(0.1); }

OWN_FRAME static void poll_here(void) {
  int found = 0;
  MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
  STAY();
}

OWN_FRAME static void while_paused(void) { BUSY(0.05); }

OWN_FRAME static void structure(void) {
  const otfmill_region phase = otfmill_define_region("phase");
  otfmill_region_begin(phase);
  in_region();
  from_left();
  otfmill_region_end(phase);
  for (int i = 0, found = 0; i < 1000; ++i) {
    MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
    poll_here();
  }
  MPI_Pcontrol(0);
  while_paused();
  MPI_Pcontrol(1);
  STAY();
}

OWN_FRAME static void in_team(void) { BUSY(0.4); }

static pthread_barrier_t mpi_started;

OWN_FRAME static void* early_and_deaf(void* unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  pthread_barrier_wait(&mpi_started);
  BUSY(0.4);
  return unused;
}

static void threads(pthread_t early) {
  const clock_t before = clock();
  pthread_barrier_wait(&mpi_started);
#pragma omp parallel num_threads(3)
  in_team();
  pthread_join(early, NULL);
  printf("%f\n", (double)(clock() - before) / CLOCKS_PER_SEC);
}

static volatile sig_atomic_t signals_seen[NSIG];
static void count_signal(int number) { ++signals_seen[number]; }

static void run_child(void) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) {
    BUSY(0.02);
    execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; exit 7", (char*)NULL);
  }
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

OWN_FRAME static void undisturbed(void) {
  struct sigaction action = {.sa_handler = count_signal};
  struct sigaction before;
  CHECK(sigaction(SIGURG, &action, &before) == 0 && before.sa_handler == SIG_DFL);
  CHECK(signal(SIGURG, count_signal) == count_signal);
  for (int number = 1; number < NSIG; ++number) {
    if (number != SIGCHLD && number != SIGSEGV) sigaction(number, &action, NULL);
  }
  sigset_t none;
  sigemptyset(&none);
  for (int i = 0; i < 2000; ++i) {
    const struct timespec moment = {0, 1000};
    errno = EDOM;
    SPIN(300000);
    CHECK(*(volatile int*)&errno == EDOM);
    CHECK(nanosleep(&moment, NULL) == 0 && ppoll(NULL, 0, &moment, &none) == 0);
  }
  for (int number = 1; number < NSIG; ++number) CHECK(signals_seen[number] == 0);

  const struct itimerval once = {.it_value = {0, 20000}};
  setitimer(ITIMER_PROF, &once, NULL);
  raise(SIGURG);
  BUSY(0.2);
  CHECK(signals_seen[SIGPROF] == 1 && signals_seen[SIGURG] == 1);
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  run_child();
  in_region();
  STAY();
}

/* Loops whose frames are not described, or wrongly: one far beyond the stack, and one by a register that holds 8. */
void without_rules(long turns);
void with_wrong_offset(long turns);
void with_wrong_register(long turns);
#define FUNCTION(name, body) ".text\n.type " #name ", @function\n" #name ":\n" body ".size " #name ", . - " #name "\n"
#define LOOP "1: dec %rdi\njnz 1b\n"
__asm__(FUNCTION(without_rules, LOOP "ret\n")
            FUNCTION(with_wrong_offset, ".cfi_startproc\n.cfi_def_cfa_offset 2000000000\n" LOOP "ret\n.cfi_endproc\n")
                FUNCTION(with_wrong_register, ".cfi_startproc\npush %rbp\nmov $8, %rbp\n.cfi_def_cfa %rbp, 16\n" LOOP
                                              "pop %rbp\nret\n.cfi_endproc\n"));

static void generated_code(void) {
  const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
  union {
    void* memory;
    void (*function)(long);
  } code = {mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
  memcpy(code.memory, loop, sizeof loop);
  CHECK(mprotect(code.memory, sizeof loop, PROT_READ | PROT_EXEC) == 0);
  code.function(TURNS(0.2));
  STAY();
}

OWN_FRAME static void at_the_bottom(void) { BUSY(0.1); }

OWN_FRAME static void descend(int depth) {
  depth > 0 ? descend(depth - 1) : at_the_bottom();
  STAY();
}

OWN_FRAME static void in_realigned(void) { BUSY(0.1); }

OWN_FRAME static void realigned(int bytes) {
  _Alignas(128) char aligned[128];
  __asm__ volatile("" : : "r"(aligned), "r"(alloca(bytes)) : "memory");
  in_realigned();
  STAY();
}

OWN_FRAME static void in_handler(int number) {
  (void)number;
  BUSY(0.1);
}

OWN_FRAME static void in_coroutine(void) {
  BUSY(0.1);
  from_left();
  STAY();
}

OWN_FRAME static void odd_stacks(void) {
  static char stacks[2][1 << 18];
  without_rules(TURNS(0.2));
  with_wrong_offset(TURNS(0.2));
  with_wrong_register(TURNS(0.2));
  generated_code();
  descend(1000);
  realigned(100 + rank);

  const stack_t other = {.ss_sp = stacks[0], .ss_size = sizeof stacks[0]};
  const struct sigaction action = {.sa_handler = in_handler, .sa_flags = SA_ONSTACK};
  sigaltstack(&other, NULL);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);

  ucontext_t here;
  ucontext_t there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = stacks[1], .ss_size = sizeof stacks[1]};
  there.uc_link = &here;
  makecontext(&there, in_coroutine, 0);
  swapcontext(&here, &there);
}

/* Each library is likely to get the addresses of the one before it. */
OWN_FRAME static void plugins(char** paths) {
  for (int round = 0; round < 10; ++round) {
    void* const library = dlopen(paths[round % 2], RTLD_NOW);
    union {
      void* address;
      void (*function)(void);
    } run = {dlsym(library, "run")};
    run.function();
    dlclose(library);
    from_left();
  }
  for (int i = 0; i < 3000; ++i) dlclose(dlopen(paths[0], RTLD_NOW));
}

OWN_FRAME static void wait_for_message(void) {
  MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE); /* the call that hangs */
  STAY();
}

OWN_FRAME static void spin_for_ever(void) {
  while (rank >= 0) SPIN(1000);
}

OWN_FRAME static void wait_for_signal(void) {
  pause();
  STAY();
}

OWN_FRAME static void hang(void) {
  MPI_Barrier(WORLD);
  alarm(3);
  if (rank == 0) wait_for_message();
  if (rank == 1) spin_for_ever();
  if (rank == 2) wait_for_signal();
  STAY();
}

int main(int argc, char** argv) {
  const char* const mode = argv[1];
  pthread_t early = 0;
  int provided = 0;
  pthread_barrier_init(&mpi_started, NULL, 2);
  if (strcmp(mode, "threads") == 0) pthread_create(&early, NULL, early_and_deaf, NULL);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(WORLD, &rank);
  if (strcmp(mode, "shares") == 0) shares(strtol(argv[2], NULL, 10));
  if (strcmp(mode, "structure") == 0) structure();
  if (strcmp(mode, "threads") == 0) threads(early);
  if (strcmp(mode, "undisturbed") == 0) undisturbed();
  if (strcmp(mode, "odd") == 0) odd_stacks();
  if (strcmp(mode, "plugins") == 0) plugins(argv + 2);
  if (strcmp(mode, "asleep") == 0) asleep();
  if (strcmp(mode, "hang") == 0) hang();
  MPI_Finalize();
  return 0;
}
