#include "record/unwind/unwinder.hpp"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <utility>

// NOLINTBEGIN(performance-no-int-to-ptr): addresses come from registers.
namespace otfmill::record {
namespace {

constexpr std::size_t word = sizeof(std::uintptr_t);
constexpr auto rbp = static_cast<std::size_t>(FrameBase::rbp);
constexpr auto rsp = static_cast<std::size_t>(FrameBase::rsp);

/// Gives 0 for an address that cannot be read.
class StackMemory {
 public:
  StackMemory(std::uintptr_t pointer, const StackBounds& bounds) {
    // A function may keep this much below the stack pointer.
    constexpr std::uintptr_t red_zone = 128;
    if (pointer >= bounds.low + red_zone && pointer < bounds.high) sure_ = {pointer - red_zone, bounds.high};
  }

  [[gnu::no_sanitize_address]] std::uintptr_t read(std::uintptr_t address) {
    const bool readable = address % word == 0 && ((address >= sure_.low && address < sure_.high) || probe(address));
    return readable ? *reinterpret_cast<const std::uintptr_t*>(address) : 0;
  }

 private:
  /// For the stacks of coroutines and signal handlers, and for wrong rules, the kernel is asked.
  [[gnu::noinline]] bool probe(std::uintptr_t address) {
    constexpr std::uintptr_t page_bytes = 4096;
    const std::uintptr_t page = address / page_bytes;
    if (page == readable_page_) return true;
    char byte = 0;
    const iovec to{&byte, 1};
    const iovec from{reinterpret_cast<void*>(address), 1};
    if (page == 0 || ::process_vm_readv(::getpid(), &to, 1, &from, 1, 0) != 1) return false;
    readable_page_ = page;
    return true;
  }

  StackBounds sure_;
  std::uintptr_t readable_page_ = UINTPTR_MAX;
};

template <class Read>
Registers saved_registers([[maybe_unused]] Read read) {
#ifdef __x86_64__
  return {read(REG_RIP), {read(REG_RBP), read(REG_RBX), read(REG_RSP)}};
#else
  return {};
#endif
}

/// The caller's instruction is 0 if it cannot be found.
Registers caller_of(const Registers& callee, const FrameRule& rule, StackMemory& memory) {
  if (rule.kind == FrameRule::Kind::signal_return) [[unlikely]] {
    const std::uintptr_t saved = callee.bases[rsp] + offsetof(ucontext_t, uc_mcontext);
    return saved_registers([&](int index) { return memory.read(saved + index * word); });
  }
  std::uintptr_t pointer = callee.bases[static_cast<std::size_t>(rule.base)] + rule.offset;
  if (rule.kind == FrameRule::Kind::indirect) pointer = memory.read(pointer);
  if (rule.kind == FrameRule::Kind::unknown || pointer <= callee.bases[rsp]) return {};

  const auto restored = [&](std::size_t index) -> std::uintptr_t {
    const auto [how, offset] = rule.saved[index];
    if (how == FrameRule::Saved::unchanged) return callee.bases[index];
    if (how == FrameRule::Saved::lost) return 0;
    return memory.read((how == FrameRule::Saved::from_rbp ? callee.bases[rbp] : pointer) + offset);
  };
  // A return address may be the start of the next line, or of the next function.
  const std::uintptr_t after_call = memory.read(pointer - word);
  return {after_call == 0 ? 0 : after_call - 1, {restored(0), restored(1), pointer}};
}

}  // namespace

Registers Registers::of(const ucontext_t& interrupted) {
  return saved_registers(
      [&](int index) { return reinterpret_cast<const std::uintptr_t*>(&interrupted.uc_mcontext)[index]; });
}

StackBounds StackBounds::of_this_thread() {
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &low, &size);
  ::pthread_attr_destroy(&attributes);
  // An unlimited stack seems to reach down to the heap, which may grow into that range.
  constexpr std::size_t most_bytes = std::size_t{1} << 32;
  const std::uintptr_t high = reinterpret_cast<std::uintptr_t>(low) + size;
  return {high - std::min(size, most_bytes), high};
}

Unwinder::Unwinder()
    : own_code_(CodeRange::around(reinterpret_cast<std::uintptr_t>(&find_frame_rule))),
      c_library_(CodeRange::around(reinterpret_cast<std::uintptr_t>(&::gnu_get_libc_version))) {}

inline const FrameRule* Unwinder::rule_at(std::uintptr_t address) {
  auto& [newer, older] = known_[address * 0x9e3779b97f4a7c15U >> (64 - set_bits)];
  if (newer.address == address) return &newer.rule;
  if (older.address == address) return &older.rule;
  const CodeRange code = CodeRange::around(address);
  if (!code.contains(address)) return nullptr;
  older = newer;
  newer = {address, find_frame_rule(code, address)};
  return &newer.rule;
}

CallStack Unwinder::unwind(Registers registers, const StackBounds& bounds, int own_entries) {
  StackMemory memory(registers.bases[rsp], bounds);
  StackFrame* const end = frames_.data() + frames_.size();
  StackFrame* outermost = end;
  bool in_own_code = false;
  for (std::size_t step = 0; step < most_frames && registers.instruction != 0; ++step) {
    const FrameRule* const rule = rule_at(registers.instruction);
    if (rule == nullptr) break;
    if (rule->kind == FrameRule::Kind::outermost) {
      while (outermost != end && c_library_.contains(outermost->address)) ++outermost;
      return {outermost, end};
    }
    const bool was_in_own_code = std::exchange(in_own_code, own_code_.contains(registers.instruction));
    if (!in_own_code) {
      *--outermost = {registers.instruction, rule->function};
    } else if (!was_in_own_code && own_entries-- > 0) {
      outermost = end;
    }
    registers = caller_of(registers, *rule, memory);
  }
  *--outermost = {};
  return {outermost, end};
}

}  // namespace otfmill::record
// NOLINTEND(performance-no-int-to-ptr)
