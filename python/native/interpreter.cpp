#include "native/interpreter.hpp"

#include <nanobind/nanobind.h>

#include <chrono>
#include <memory>

#include "base/progress_bar.hpp"
#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::python {
namespace nb = nanobind;

namespace {

/// Another thread, such as a database's worker, must not wait for the GIL: its holder may be waiting for that thread.
bool is_python_thread() { return PyGILState_GetThisThreadState() != nullptr; }

nb::object from_errors_module(const char* name) { return nb::module_::import_("otfmill._errors").attr(name); }

void warn_now(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) from_errors_module("warn")(base::printable(line).c_str());
}

int warn_when_called(void* owned_lines) {
  const std::unique_ptr<std::vector<std::string>> lines(static_cast<std::vector<std::string>*>(owned_lines));
  try {
    warn_now(*lines);
    return 0;
  } catch (nb::python_error& error) {
    error.restore();
    return -1;
  }
}

const char* class_name_of(const Error& error) {
  if (dynamic_cast<const FileError*>(&error) != nullptr) return "FileError";
  if (dynamic_cast<const FormatError*>(&error) != nullptr) return "FormatError";
  if (dynamic_cast<const DamageError*>(&error) != nullptr) return "DamageError";
  if (dynamic_cast<const UnsupportedError*>(&error) != nullptr) return "UnsupportedError";
  if (dynamic_cast<const LimitError*>(&error) != nullptr) return "LimitError";
  if (dynamic_cast<const SelectionError*>(&error) != nullptr) return "SelectionError";
  if (dynamic_cast<const UsageError*>(&error) != nullptr) return "UsageError";
  return "Error";
}

/// On `sys.stderr`, which notebooks show too. Only long work gets one.
class PythonProgressBar {
 public:
  PythonProgressBar() = default;
  PythonProgressBar(const PythonProgressBar&) = delete;
  PythonProgressBar& operator=(const PythonProgressBar&) = delete;
  ~PythonProgressBar() {
    if (width_ == 0 || !is_python_thread() || !nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    PySys_WriteStderr("\r%*s\r", width_, "");
  }

  /// The caller has the GIL.
  void update(const Progress& progress) {
    const std::optional<std::string> line = bar_.frame(progress);
    if (!line) return;
    width_ = std::max(width_, static_cast<int>(line->size()));
    PySys_WriteStderr("\r%-*s", width_, line->c_str());
  }

 private:
  static constexpr double patience_seconds = 0.5;

  base::ProgressBar bar_{patience_seconds};
  int width_ = 0;
};

}  // namespace

ReadOptions Reading::start() const {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs milliseconds.
  static constexpr std::chrono::milliseconds interval(50);
  ReadOptions started = options;
  started.progress = [last = Clock::now(), bar = shows_progress ? std::make_shared<PythonProgressBar>()
                                                                : nullptr](const Progress& progress) mutable {
    if (Clock::now() - last < interval || !is_python_thread()) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (bar) bar->update(progress);
    last = Clock::now();
  };
  return started;
}

void warn(std::vector<std::string> lines) {
  if (lines.empty()) return;
  if (is_python_thread()) {
    const nb::gil_scoped_acquire gil;
    warn_now(lines);
    return;
  }
  auto* const owned_lines = new std::vector<std::string>(std::move(lines));
  if (Py_AddPendingCall(warn_when_called, owned_lines) != 0) delete owned_lines;
}

std::string as_message(const std::exception& error) {
  if (const auto* raised = dynamic_cast<const nb::python_error*>(&error)) {
    const nb::gil_scoped_acquire gil;
    if (raised->matches(PyExc_KeyboardInterrupt)) {
      PyErr_SetInterrupt();
      return "interrupted";
    }
  }
  return base::printable(error.what());
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetString(from_errors_module(class_name_of(error)).ptr(), base::printable(error.what()).c_str());
    }
  });
}

}  // namespace otfmill::python
