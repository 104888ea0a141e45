#pragma once

#include <nanobind/nanobind.h>

#include <string>

namespace otfmill::python {

/// Throws `UsageError` if it cannot be a path.
std::string path_of(const nanobind::bytes& encoded);

/// Adds check, convert, cut, report and export.
void bind_jobs(nanobind::module_& module);

}  // namespace otfmill::python
