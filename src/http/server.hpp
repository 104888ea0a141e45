#pragma once

// Answers GET requests on the loopback interface.

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace otfmill::http {

struct Request {
  std::string host;
  std::string path;
  std::multimap<std::string, std::string> query;
};

enum class Status : std::uint16_t {
  ok = 200,
  accepted = 202,
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
  gone = 410,
  failed = 500,
};

struct Response {
  Status status = Status::ok;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
};

struct Service {
  /// 0 takes any free one.
  std::uint16_t port = 0;
  /// Called once the port is ours. Requests wait until it returns.
  std::function<void(std::uint16_t port)> begin;
  /// Called on several threads at once.
  std::function<Response(const Request&)> answer;
};

/// Serves until the process ends. Throws `Error` if it cannot.
[[noreturn]] void serve(const Service& service);

}  // namespace otfmill::http

/// The module's part of `serve`. It returns only on failure, with the `errno`.
extern "C" int otfmill_http_listen(const otfmill::http::Service& service);
