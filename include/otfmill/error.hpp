#pragma once

#include <stdexcept>

namespace otfmill {

/// The base of all that the library throws. The message names the file and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file cannot be opened, read or written.
class FileError : public Error {
 public:
  using Error::Error;
};

/// The input is no OTF2 archive.
class FormatError : public Error {
 public:
  using Error::Error;
};

/// A file of the archive is missing, empty, truncated or corrupt.
class DamageError : public Error {
 public:
  using Error::Error;
};

/// The archive is valid, but uses a feature or a version that otfmill does not read.
class UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// The input is beyond one of the documented limits.
class LimitError : public Error {
 public:
  using Error::Error;
};

/// A name or rank that was asked for matches nothing in the trace.
class SelectionError : public Error {
 public:
  using Error::Error;
};

/// An argument is wrong, whatever the trace holds.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace otfmill
