#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "otfmill/error.hpp"
#include "otfmill/event.hpp"
#include "otfmill/options.hpp"
#include "otfmill/table.hpp"

namespace otfmill {

namespace trace {
class Archive;
}

namespace detail {

/// A sequence that is read once, one element at a time.
template <class Element>
class Source {
 public:
  virtual ~Source() = default;
  virtual std::optional<Element> next() = 0;
  /// Complete once `next` has given nothing.
  [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;
};

}  // namespace detail

/// Events or batches that are read as a range-for loop asks for them. It can be gone through once.
template <class Element>
class Stream {
 public:
  class Iterator {
   public:
    using value_type = Element;
    using difference_type = std::ptrdiff_t;

    const Element& operator*() const { return *stream_->current_; }
    Iterator& operator++() {
      stream_->current_ = stream_->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !stream_->current_; }

   private:
    friend class Stream;
    explicit Iterator(Stream* stream) : stream_(stream) {}
    Stream* stream_;
  };

  /// Not part of the supported API.
  explicit Stream(std::unique_ptr<detail::Source<Element>> source) : source_(std::move(source)) {}

  Iterator begin() { return ++Iterator(this); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

  /// The next element, or nothing at the end.
  std::optional<Element> next() { return source_->next(); }

  /// After the end: what salvaging lost, and a count of the anomalies that were met.
  [[nodiscard]] std::vector<std::string> warnings() const { return source_->warnings(); }

 private:
  std::unique_ptr<detail::Source<Element>> source_;
  std::optional<Element> current_;
};

/// A thread, a GPU stream or a sensor, with its names looked up.
struct Location {
  LocationId id;
  LocationType type{};
  std::string process;
  std::string thread;
  std::optional<std::uint32_t> rank;
  std::string host;
};

/// An opened OTF2 archive. Opening reads its global definitions, and nothing stays open. Copies share it, and any
/// thread may use it.
class Trace {
 public:
  /// `path` is an anchor file, or a folder that holds exactly one.
  explicit Trace(const std::string& path, OpenOptions options = {});

  /// Of the anchor file.
  [[nodiscard]] const std::string& path() const;
  /// The tool that wrote it, such as "Score-P 9.0".
  [[nodiscard]] const std::string& producer() const;

  /// Ordered by process, then by id.
  [[nodiscard]] std::vector<Location> locations() const;

  /// All global definitions or markers of one kind, in file order: `trace.definitions<definition::Region>()`.
  template <class Definition>
  [[nodiscard]] std::vector<Definition> definitions() const {
    std::vector<Definition> found;
    each_record(Definition::otf2_section, Definition::otf2_code,
                [&](const detail::Record& record) { found.push_back(detail::unpack<Definition>(record)); });
    return found;
  }

  /// The definition with this id, if there is one of that kind: `trace.find<definition::Region>(enter.region)`.
  template <class Definition, IdSpace Space, class Integer>
  [[nodiscard]] std::optional<Definition> find(Id<Space, Integer> id) const {
    const std::optional<detail::Record> record = find_record(Space, id.value);
    if (!record || !detail::holds<Definition>(*record)) return std::nullopt;
    return detail::unpack<Definition>(*record);
  }

  /// A string's text, or a definition's name. Empty for an undefined id, and a placeholder if the definition is
  /// missing.
  template <IdSpace Space, class Integer>
  [[nodiscard]] std::string name(Id<Space, Integer> id) const {
    return name_in(Space, id.value);
  }

  /// The members whose values a sample of this metric class or instance holds, in order.
  [[nodiscard]] std::vector<MetricMemberId> members(MetricId metric) const;

  /// The events of one location, in order. Throws `SelectionError` if there is no such location.
  [[nodiscard]] Stream<Event> events(LocationId location, const Selection& selection = {}) const;
  /// The events of all selected locations, in time order.
  [[nodiscard]] Stream<Event> events(const Selection& selection = {}) const;

  /// Calls `visit` on several threads at once, for stretches of consecutive events of one location, in no order.
  /// `thread` counts from 0 up to `thread_count(options)`, so that each can keep results of its own.
  void scan(const std::function<void(unsigned thread, Stream<Event>& events)>& visit,
            const ReadOptions& options = {}) const;

  /// One table of the `tables` layout, in batches and in the order of `convert`. Threads read ahead of the loop. There
  /// is at least one batch, which may have no rows.
  [[nodiscard]] Stream<Table> table(const std::string& name, const ReadOptions& options = {}) const;

  /// Not part of the supported API.
  [[nodiscard]] const trace::Archive& internal() const { return *archive_; }

 private:
  void each_record(detail::Section section, std::uint8_t code,
                   const std::function<void(const detail::Record&)>& visit) const;
  [[nodiscard]] std::optional<detail::Record> find_record(IdSpace space, std::uint64_t id) const;
  [[nodiscard]] std::string name_in(IdSpace space, std::uint64_t id) const;

  std::shared_ptr<const trace::Archive> archive_;
};

/// The most threads that work with these options uses.
unsigned thread_count(const ReadOptions& options);

}  // namespace otfmill
