// An analysis is declared once. Its command in both programs, its Python method and its part of the report follow.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace otfmill::analysis {

struct Option {
  enum class Kind : std::uint8_t {
    flag,
    value,   ///< It is given at most once.
    values,  ///< It may be repeated.
    trace,   ///< Another run, which is analysed in the same way.
    traces,  ///< Any number of those. On the command line they follow the first trace.
  };

  /// As on the command line, without the dashes.
  std::string name;
  Kind kind = Kind::value;
  std::string help;
  std::string value_name{};
  /// If there are any, the value is one of them. The first is the default.
  std::vector<std::string> choices{};
  std::string group = "Options";
};

/// The values that were given for an analysis's options.
class Arguments {
 public:
  /// By the name of an option. A flag that is set has no values.
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  /// Throws `UsageError` if the values do not fit the options.
  Arguments(std::span<const Option> options, Values values, bool for_people = false);

  /// Whether the result is shown as text or in the report. Those may have rows that programs must ask for.
  [[nodiscard]] bool for_people() const { return for_people_; }
  [[nodiscard]] bool has(std::string_view option) const { return values_.contains(option); }
  [[nodiscard]] std::vector<std::string> all(std::string_view option) const;
  /// Of an option with choices, which are in the order of the enumeration.
  template <class Enumeration>
  [[nodiscard]] Enumeration choice(std::string_view option) const {
    const auto found = choices_.find(option);
    return static_cast<Enumeration>(found == choices_.end() ? 0 : found->second);
  }
  /// 0 if it is not given. Throws `UsageError`.
  [[nodiscard]] std::uint32_t whole_number(std::string_view option) const;

 private:
  Values values_;
  std::map<std::string, std::size_t, std::less<>> choices_;
  bool for_people_;
};

/// Throws a `UsageError` that names the option.
double parse_number(std::string_view option, std::string_view text);

/// A section of the report. It is left out if none of its tables has rows.
struct ReportSection {
  struct Table {
    std::string name;
    std::string title{};
    Arguments::Values values{};
  };

  std::string name;
  std::string title;
  std::string lead;
  std::vector<Table> tables;
  /// Tells from the definitions alone whether there can be any rows.
  bool (*applies)(const trace::Archive&) = nullptr;
};

/// The result for one trace.
struct Run {
  std::string path;
  Result result;
};

struct Declaration {
  std::string name;
  std::string summary;
  /// Each is the arguments after the name.
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Throws `UsageError` if the arguments do not go together.
  Start (*configure)(const Arguments&);
  std::vector<ReportSection> sections{};
  /// Makes one result of those for several traces. It need not repeat their notes.
  Result (*combine)(std::span<const Run>, const Arguments&) = nullptr;

  /// The paths of the further traces that the arguments name.
  [[nodiscard]] std::vector<std::string> other_traces(const Arguments& arguments) const;
  /// Analyses the archive and those traces, in this process.
  [[nodiscard]] Result analyse(const trace::Archive& archive, const Arguments& arguments,
                               const ReadOptions& read) const;
  /// The same, with all traces open already.
  [[nodiscard]] Result analyse(const std::vector<const trace::Archive*>& archives, const Arguments& arguments,
                               const ReadOptions& read) const;
  /// The one result of the runs, with the notes of all.
  [[nodiscard]] Result conclude(std::vector<Run> runs, const Arguments& arguments) const;
};

/// All analyses, in the order of the help and the report.
std::span<const Declaration> declarations();

/// Throws `UsageError` if there is none of that name.
const Declaration& find_declaration(std::string_view name);

}  // namespace otfmill::analysis
