#include "record/live/sampling_signal.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "record/live/hidden_function.hpp"

namespace otfmill::record::sampling_signal {
namespace {

using Action = struct sigaction;
using SetMask = int(int, const sigset_t*, sigset_t*);
using SetHandler = sighandler_t(int, sighandler_t);

constexpr int number = SIGURG;

constinit HiddenFunction<int(int, const Action*, Action*)> real_sigaction("sigaction");
constinit HiddenFunction<SetHandler> real_signal("signal");
constinit HiddenFunction<SetHandler> real_sysv_signal("__sysv_signal");
constinit HiddenFunction<SetMask> real_sigprocmask("sigprocmask");
constinit HiddenFunction<SetMask> real_pthread_sigmask("pthread_sigmask");

constinit std::atomic<bool> kept_unblocked = false;
constinit std::atomic<void (*)(const ucontext_t&)> timer_handler = nullptr;
constinit std::atomic<pid_t> sampled_process = 0;
/// Once ours is installed.
constinit Action programs_action{};

/// A signal handler may be the first to call them.
__attribute__((constructor)) void find_hidden_functions() {
  real_sigaction.get();
  real_signal.get();
  real_sysv_signal.get();
  real_sigprocmask.get();
  real_pthread_sigmask.get();
}

bool is_handler(const Action& action) { return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN; }

void on_signal(int signal, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &programs_action) {
    const int program_errno = errno;
    timer_handler.load()(*static_cast<const ucontext_t*>(context));
    errno = program_errno;
  } else if (const Action action = programs_action; is_handler(action)) {
    if ((action.sa_flags & SA_RESETHAND) != 0) programs_action.sa_handler = SIG_DFL;
    (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(signal, info, context) : action.sa_handler(signal);
  }
}

/// All signals wait meanwhile, or one of the program's handlers might jump out of ours.
int install_own_action() {
  Action own{};
  own.sa_sigaction = on_signal;
  own.sa_flags =
      SA_SIGINFO | (is_handler(programs_action) ? programs_action.sa_flags & (SA_RESTART | SA_ONSTACK) : SA_RESTART);
  ::sigfillset(&own.sa_mask);
  return real_sigaction.get()(number, &own, nullptr);
}

/// Not in a child, which after `vfork` would change its parent's `programs_action`.
bool is_shared(int signal) { return signal == number && sampled_process == ::getpid(); }

int set_action(int signal, const Action* action, Action* before) {
  if (!is_shared(signal)) return real_sigaction.get()(signal, action, before);
  const Action replaced = programs_action;
  if (action != nullptr) programs_action = *action;
  if (before != nullptr) *before = replaced;
  return install_own_action();
}

sighandler_t set_handler(HiddenFunction<SetHandler>& real, int signal, sighandler_t handler, unsigned flags) {
  if (!is_shared(signal)) return real.get()(signal, handler);
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  set_action(signal, &action, &action);
  return action.sa_handler;
}

bool must_stay_unblocked() {
  if (!kept_unblocked) return false;
  Action action = programs_action;
  if (timer_handler == nullptr) real_sigaction.get()(number, nullptr, &action);
  return !is_handler(action);
}

int set_mask(HiddenFunction<SetMask>& real, int how, const sigset_t* signals, sigset_t* before) {
  if (signals == nullptr || how == SIG_UNBLOCK || !must_stay_unblocked()) return real.get()(how, signals, before);
  sigset_t others = *signals;
  ::sigdelset(&others, number);
  return real.get()(how, &others, before);
}

}  // namespace

void keep_unblocked() { kept_unblocked = true; }

void unblock_in_this_thread() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, number);
  if (must_stay_unblocked()) real_pthread_sigmask.get()(SIG_UNBLOCK, &signals, nullptr);
}

void install(void (*on_timer)(const ucontext_t&)) {
  real_sigaction.get()(number, nullptr, &programs_action);
  timer_handler = on_timer;
  sampled_process = ::getpid();
  install_own_action();
}

sigevent event_for(pid_t thread) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = number;
  event.sigev_value.sival_ptr = &programs_action;
  event._sigev_un._tid = thread;
  return event;
}

}  // namespace otfmill::record::sampling_signal

namespace shared = otfmill::record::sampling_signal;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int sigaction(int signal, const struct sigaction* action, struct sigaction* before) noexcept {
  return shared::set_action(signal, action, before);
}

sighandler_t signal(int signal, sighandler_t handler) noexcept {
  return shared::set_handler(shared::real_signal, signal, handler, SA_RESTART);
}

/// What `signal` means in strict ISO C.
sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
  return shared::set_handler(shared::real_sysv_signal, signal, handler, SA_RESETHAND);
}

int sigprocmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  return shared::set_mask(shared::real_sigprocmask, how, signals, before);
}

int pthread_sigmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  return shared::set_mask(shared::real_pthread_sigmask, how, signals, before);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
