#include "record/unwind/frame_rule.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "record/unwind/support.hpp"

namespace otfmill::record {
namespace {

using Byte = unsigned char;
using Saved = FrameRule::Saved;

namespace dwarf {

enum Register : std::uint8_t { rbx = 3, rbp = 6, rsp = 7, return_address = 16 };
enum Encoding : std::uint8_t {
  absolute = 0x00,
  udata4 = 0x03,
  udata8 = 0x04,
  sdata4 = 0x0b,
  sdata8 = 0x0c,
  from_here = 0x10,
  from_index = 0x30
};
enum Operator : std::uint8_t { deref = 0x06, lit0 = 0x30, breg0 = 0x70, breg_rbp = 0x76, breg_rip = 0x80 };
enum Instruction : std::uint8_t {
  nop = 0x00,
  advance_loc1 = 0x02,
  advance_loc2 = 0x03,
  advance_loc4 = 0x04,
  offset_extended = 0x05,
  restore_extended = 0x06,
  undefined = 0x07,
  same_value = 0x08,
  in_register = 0x09,
  remember_state = 0x0a,
  restore_state = 0x0b,
  def_cfa = 0x0c,
  def_cfa_register = 0x0d,
  def_cfa_offset = 0x0e,
  def_cfa_expression = 0x0f,
  expression = 0x10,
  offset_extended_sf = 0x11,
  def_cfa_sf = 0x12,
  def_cfa_offset_sf = 0x13,
  val_expression = 0x16,
  gnu_args_size = 0x2e,
  // These hold an operand in their low six bits.
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
};

}  // namespace dwarf

/// Past its end it gives zeros.
class FrameReader {
 public:
  FrameReader(const Byte* begin, std::size_t size) : next_(begin), end_(begin + size) {}
  /// The contents of a CIE or an FDE, after its length.
  static FrameReader of_entry(const Byte* entry, const CodeRange& code) {
    const auto address = reinterpret_cast<std::uintptr_t>(entry);
    return FrameReader(entry, code.contains(address) ? code.end - address : 0).block_of_length<std::uint32_t>();
  }

  [[nodiscard]] const Byte* here() const { return next_; }
  [[nodiscard]] std::size_t remaining() const { return end_ - next_; }

  FrameReader block(std::size_t size) {
    size = std::min(size, remaining());
    return {std::exchange(next_, next_ + size), size};
  }

  template <class Number>
  Number fixed() {
    Number number = 0;
    if (const FrameReader bytes = block(sizeof number); bytes.remaining() == sizeof number)
      std::memcpy(&number, bytes.here(), sizeof number);
    return number;
  }
  Byte byte() { return fixed<Byte>(); }
  std::uint64_t unsigned_leb() { return leb(false); }
  std::int64_t signed_leb() { return static_cast<std::int64_t>(leb(true)); }

  std::optional<std::uintptr_t> pointer(Byte encoding) {
    const std::uintptr_t base = (encoding & 0x70) == dwarf::from_here ? reinterpret_cast<std::uintptr_t>(next_) : 0;
    switch (encoding & 0x0f) {
      case dwarf::udata4: return base + fixed<std::uint32_t>();
      case dwarf::sdata4: return base + fixed<std::int32_t>();
      case dwarf::absolute:
      case dwarf::udata8:
      case dwarf::sdata8: return base + fixed<std::uint64_t>();
      default: return std::nullopt;
    }
  }

 private:
  template <class Length>
  FrameReader block_of_length() {
    return block(fixed<Length>());
  }

  std::uint64_t leb(bool is_signed) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 57; shift += 7) {
      const Byte part = byte();
      number |= std::uint64_t{part & 0x7fU} << shift;
      if ((part & 0x80) == 0) return is_signed && (part & 0x40) != 0 ? number | UINT64_MAX << (shift + 7) : number;
    }
    return number;
  }

  const Byte* next_;
  const Byte* end_;
};

/// The FDE of the last function that begins at or before the address.
const Byte* find_description(const CodeRange& code, std::uintptr_t address) {
  struct Entry {
    std::int32_t function;
    std::int32_t description;
  };
  const auto index = reinterpret_cast<std::uintptr_t>(code.frame_index);
  if (!code.contains(index)) return nullptr;
  FrameReader header(code.frame_index, code.end - index);
  const auto [version, section_encoding, count_encoding, entry_encoding] =
      std::array{header.byte(), header.byte(), header.byte(), header.byte()};
  if (version != 1 || entry_encoding != (dwarf::from_index | dwarf::sdata4) || !header.pointer(section_encoding))
    return nullptr;
  const std::size_t count = header.pointer(count_encoding).value_or(0);
  const std::span entries(reinterpret_cast<const Entry*>(header.here()),
                          std::min(count, header.remaining() / sizeof(Entry)));
  const auto after = std::partition_point(entries.begin(), entries.end(),
                                          [&](const Entry& entry) { return index + entry.function <= address; });
  return after == entries.begin() ? nullptr : code.frame_index + after[-1].description;
}

/// What a CIE says of all its functions.
struct CommonPart {
  std::uint64_t code_factor = 1;
  std::int64_t data_factor = 1;
  Byte pointer_encoding = dwarf::absolute;
  bool has_augmentation = false;
  bool is_signal_return = false;
};

/// Leaves `entry` at the instructions.
std::optional<CommonPart> read_common_part(FrameReader& entry) {
  if (entry.fixed<std::uint32_t>() != 0 || entry.byte() == 0) return std::nullopt;
  const char* const text = reinterpret_cast<const char*>(entry.here());
  const std::string_view letters(text, ::strnlen(text, entry.remaining()));
  entry.block(letters.size() + 1);
  CommonPart common{.code_factor = entry.unsigned_leb(),
                    .data_factor = entry.signed_leb(),
                    .has_augmentation = letters.starts_with('z')};
  if (entry.byte() != dwarf::return_address || (!letters.empty() && !common.has_augmentation)) return std::nullopt;
  FrameReader data = entry.block(common.has_augmentation ? entry.unsigned_leb() : 0);
  for (const char letter : letters) {
    if (letter == 'R') common.pointer_encoding = data.byte();
    if (letter == 'L') data.byte();
    if (letter == 'P' && !data.pointer(data.byte())) return std::nullopt;
    if (letter == 'S') common.is_signal_return = true;
  }
  return common;
}

/// Runs call frame instructions up to an address. It follows only the registers that `FrameRule` has.
class RuleBuilder {
 public:
  RuleBuilder(const CommonPart& common, std::uintptr_t function, std::uintptr_t address)
      : common_(common), location_(function), address_(address) {}

  /// False if it meets an instruction that it does not know.
  bool run(FrameReader program) {
    while (program.remaining() > 0 && location_ <= address_) {
      if (!step(program)) return false;
    }
    initial_ = row_;
    return true;
  }

  void fill(FrameRule& rule) const {
    const FrameRule::Place& caller = row_.places[return_address_column];
    const bool usual_return = caller.how == Saved::from_caller_sp && caller.offset == -8;
    const bool known_base = row_.base == dwarf::rsp || row_.base == dwarf::rbp || row_.base == dwarf::rbx;
    if (row_.outermost) rule.kind = FrameRule::Kind::outermost;
    if (!usual_return || !known_base || !std::in_range<std::int32_t>(row_.offset)) return;
    rule.kind = row_.indirect ? FrameRule::Kind::indirect : FrameRule::Kind::offset;
    rule.base = row_.base == dwarf::rsp ? FrameBase::rsp : static_cast<FrameBase>(column_of(row_.base));
    rule.offset = static_cast<std::int32_t>(row_.offset);
    rule.saved = {row_.places[0], row_.places[1]};
  }

 private:
  static constexpr std::size_t return_address_column = 2;
  static constexpr std::size_t ignored_column = 3;
  static constexpr std::uint64_t no_register = UINT64_MAX;

  struct Row {
    std::uint64_t base = no_register;
    std::int64_t offset = 0;
    bool indirect = false;
    bool outermost = false;
    std::array<FrameRule::Place, 4> places{};
  };

  static std::size_t column_of(std::uint64_t number) {
    if (number == dwarf::rbp) return static_cast<std::size_t>(FrameBase::rbp);
    if (number == dwarf::rbx) return static_cast<std::size_t>(FrameBase::rbx);
    return number == dwarf::return_address ? return_address_column : ignored_column;
  }

  void save(std::uint64_t number, Saved how, std::int64_t offset = 0) {
    row_.places[column_of(number)] = {std::in_range<std::int16_t>(offset) ? how : Saved::lost,
                                      static_cast<std::int16_t>(offset)};
  }
  void restore(std::uint64_t number) { row_.places[column_of(number)] = initial_.places[column_of(number)]; }
  void advance(std::uint64_t steps) { location_ += steps * common_.code_factor; }
  void set_base(std::uint64_t number) {
    row_.base = number;
    row_.indirect = false;
  }
  [[nodiscard]] std::int64_t scaled(auto number) const {
    return static_cast<std::int64_t>(number) * common_.data_factor;
  }

  /// Compilers and linkers write two kinds: one for a realigned stack, and one for the stubs of the PLT.
  void set_base_expression(FrameReader expression) {
    set_base(expression.byte() - dwarf::breg0);
    row_.offset = expression.signed_leb();
    const Byte next = expression.byte();
    if (next == dwarf::deref && expression.remaining() == 0) {
      row_.indirect = true;
    } else if (next == dwarf::breg_rip && expression.remaining() == 8) {
      // From this offset on, a stub of 16 bytes has pushed a word.
      const unsigned pushed_from = expression.here()[3] - dwarf::lit0;
      row_.offset += address_ % 16 >= pushed_from ? 8 : 0;
    } else {
      row_.base = no_register;
    }
  }

  void save_at_expression(std::uint64_t number, FrameReader expression) {
    const bool from_rbp = expression.byte() == dwarf::breg_rbp;
    const std::int64_t offset = expression.signed_leb();
    save(number, from_rbp && expression.remaining() == 0 ? Saved::from_rbp : Saved::lost, offset);
  }

  bool step(FrameReader& in) {
    const Byte code = in.byte();
    const Byte operand = code & 0x3f;
    switch (code == operand ? code : code - operand) {
      case dwarf::nop: break;
      case dwarf::gnu_args_size: in.unsigned_leb(); break;
      case dwarf::advance_loc: advance(operand); break;
      case dwarf::advance_loc1: advance(in.byte()); break;
      case dwarf::advance_loc2: advance(in.fixed<std::uint16_t>()); break;
      case dwarf::advance_loc4: advance(in.fixed<std::uint32_t>()); break;
      case dwarf::offset: save(operand, Saved::from_caller_sp, scaled(in.unsigned_leb())); break;
      case dwarf::restore: restore(operand); break;
      case dwarf::def_cfa_offset: row_.offset = static_cast<std::int64_t>(in.unsigned_leb()); break;
      case dwarf::def_cfa_offset_sf: row_.offset = scaled(in.signed_leb()); break;
      case dwarf::def_cfa_expression: set_base_expression(in.block(in.unsigned_leb())); break;
      case dwarf::remember_state:
        if (depth_ == remembered_.size()) return false;
        remembered_[depth_++] = row_;
        break;
      case dwarf::restore_state:
        if (depth_ == 0) return false;
        row_ = remembered_[--depth_];
        break;
      default: return step_on_register(code, in.unsigned_leb(), in);
    }
    return true;
  }

  bool step_on_register(Byte code, std::uint64_t number, FrameReader& in) {
    switch (code) {
      case dwarf::offset_extended: save(number, Saved::from_caller_sp, scaled(in.unsigned_leb())); break;
      case dwarf::offset_extended_sf: save(number, Saved::from_caller_sp, scaled(in.signed_leb())); break;
      case dwarf::restore_extended: restore(number); break;
      case dwarf::same_value: save(number, Saved::unchanged); break;
      case dwarf::expression: save_at_expression(number, in.block(in.unsigned_leb())); break;
      case dwarf::def_cfa_register: set_base(number); break;
      case dwarf::undefined:
        save(number, Saved::lost);
        row_.outermost = row_.outermost || number == dwarf::return_address;
        break;
      case dwarf::in_register:
        save(number, Saved::lost);
        in.unsigned_leb();
        break;
      case dwarf::val_expression:
        save(number, Saved::lost);
        in.block(in.unsigned_leb());
        break;
      case dwarf::def_cfa:
        set_base(number);
        row_.offset = static_cast<std::int64_t>(in.unsigned_leb());
        break;
      case dwarf::def_cfa_sf:
        set_base(number);
        row_.offset = scaled(in.signed_leb());
        break;
      default: return false;
    }
    return true;
  }

  const CommonPart& common_;
  std::uintptr_t location_;
  std::uintptr_t address_;
  Row row_;
  Row initial_;
  std::array<Row, 4> remembered_;
  std::size_t depth_ = 0;
};

}  // namespace

CodeRange CodeRange::around([[maybe_unused]] std::uintptr_t address) {
#if OTFMILL_CAN_UNWIND
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (dl_find_object found; ::_dl_find_object(reinterpret_cast<void*>(address), &found) == 0) {
    return {reinterpret_cast<std::uintptr_t>(found.dlfo_map_start),
            reinterpret_cast<std::uintptr_t>(found.dlfo_map_end), static_cast<const Byte*>(found.dlfo_eh_frame)};
  }
#endif
  return {};
}

FrameRule find_frame_rule(const CodeRange& code, std::uintptr_t address) {
  FrameRule rule{.function = address};
  FrameReader own = FrameReader::of_entry(find_description(code, address), code);
  if (own.remaining() == 0) return rule;
  const Byte* const link = own.here();
  FrameReader shared = FrameReader::of_entry(link - own.fixed<std::uint32_t>(), code);
  const std::optional<CommonPart> common = read_common_part(shared);
  if (!common) return rule;
  const std::uintptr_t function = own.pointer(common->pointer_encoding).value_or(0);
  if (address - function >= own.pointer(common->pointer_encoding & 0x0f).value_or(0)) return rule;
  if (common->has_augmentation) own.block(own.unsigned_leb());

  rule.function = function;
  if (common->is_signal_return) {
    rule.kind = FrameRule::Kind::signal_return;
  } else if (RuleBuilder builder(*common, function, address); builder.run(shared) && builder.run(own)) {
    builder.fill(rule);
  }
  return rule;
}

}  // namespace otfmill::record
