#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/dictionary.hpp"
#include "base/id_index.hpp"
#include "format/definition_file.hpp"
#include "format/record_types.hpp"

namespace otfmill::trace {

/// An archive's global definitions and markers. They stay as the bytes of their files, a tenth of their decoded size,
/// and each is decoded when it is asked for: keep the result rather than ask for each event.
class Definitions {
 public:
  using Visit = std::function<void(const format::Record&)>;

  /// Takes over the file of global definitions, or that of markers. `check` sees each record first, and may throw.
  format::DefinitionFileSummary read(format::Bytes file, std::uint64_t chunk_bytes, format::Section section,
                                     const Visit& check);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// How many records define an id again. The later definition holds.
  [[nodiscard]] std::uint64_t duplicate_ids() const { return duplicate_ids_; }
  /// How many references lead to no definition.
  [[nodiscard]] std::uint64_t undefined_ids() const;

  /// Whether the id has a definition, or is the one that stands for "undefined".
  [[nodiscard]] bool resolves(IdSpace space, std::uint64_t id) const {
    return by_id_[static_cast<std::size_t>(space)].contains(id) || id == format::undefined_id(space);
  }

  [[nodiscard]] std::optional<format::Record> find(IdSpace space, std::uint64_t id) const;

  template <class Typed, class AnyId>
  [[nodiscard]] std::optional<Typed> find(AnyId id) const {
    const auto record = find(AnyId::space, id.value);
    if (!record || !detail::holds<Typed>(*record)) return std::nullopt;
    return detail::unpack<Typed>(*record);
  }

  /// Visits all records, in file order.
  void each(const Visit& visit) const;
  /// Visits those of one kind, and tells whether a later record defines the same id.
  void each(const format::RecordType& type,
            const std::function<void(const format::Record&, bool replaced)>& visit) const;

  /// Visits the definitions of one kind that are not replaced.
  template <class Typed, class VisitTyped>
  void each_current(VisitTyped visit) const {
    each(format::type_of<Typed>(), [&](const format::Record& record, bool replaced) {
      if (!replaced) visit(detail::unpack<Typed>(record));
    });
  }

  /// The replaced ones too. Prefer `each_current` for regions, strings and groups, which can be huge.
  template <class Typed>
  [[nodiscard]] std::vector<Typed> all() const {
    std::vector<Typed> typed;
    each(format::type_of<Typed>(),
         [&](const format::Record& record, bool /*replaced*/) { typed.push_back(detail::unpack<Typed>(record)); });
    return typed;
  }

  /// Empty for "undefined", and a placeholder for an id without a definition.
  [[nodiscard]] std::string text(StringId id) const { return name(IdSpace::string, id.value); }
  /// The same for a definition of any kind; empty if that kind has no name.
  [[nodiscard]] std::string name(IdSpace space, std::uint64_t id) const;

  /// An empty dictionary that shares its texts with the trace's strings.
  [[nodiscard]] std::shared_ptr<base::Dictionary> make_dictionary() const {
    return std::make_shared<base::Dictionary>(texts_);
  }
  /// The code of `text(id)`. This is quick for a dictionary from `make_dictionary`.
  std::uint32_t code_in(base::Dictionary& dictionary, StringId id) const {
    const std::uint32_t code = code_by_string_[id.value];
    return code == base::IdIndex<>::absent ? dictionary.code_of(text(id)) : dictionary.code_of(*texts_, code);
  }

 private:
  struct Entry {
    std::uint64_t offset : 60;
    bool big_endian : 1;
    bool marker : 1;
    bool replaced : 1;
  };

  void add(const format::Record& record, Entry entry);
  void decode(Entry entry, format::Record& record) const;

  format::Bytes definition_file_;
  format::Bytes marker_file_;
  std::vector<Entry> entries_;
  // These hold indices of entries.
  std::vector<std::vector<std::uint32_t>> by_type_{format::record_types().size()};
  std::array<base::IdIndex<>, format::id_space_count> by_id_;
  std::vector<std::uint32_t> unresolved_when_read_;

  std::uint64_t duplicate_ids_ = 0;
  std::shared_ptr<base::Dictionary> texts_ = std::make_shared<base::Dictionary>();
  base::IdIndex<> code_by_string_;
};

/// Such as "<undefined region 7>".
std::string placeholder_name(IdSpace space, std::uint64_t id);

}  // namespace otfmill::trace
