#pragma once

#include <httplib.h>

#include <chrono>

namespace otfmill::http {

#ifdef OTFMILL_BOUNDS_REQUESTS

/// A connection that ends when its request is too long or too slow.
class BoundedStream final : public httplib::Stream {
 public:
  explicit BoundedStream(httplib::Stream& whole) : whole_(whole) {}

  ssize_t read(char* into, std::size_t bytes) override {
    if (bytes > bytes_left_ || std::chrono::steady_clock::now() > deadline_) return -1;
    bytes_left_ -= bytes;
    return whole_.read(into, bytes);
  }

  ssize_t write(const char* from, std::size_t bytes) override { return whole_.write(from, bytes); }
  [[nodiscard]] bool is_readable() const override { return whole_.is_readable(); }
  [[nodiscard]] bool is_writable() const override { return whole_.is_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override { whole_.get_remote_ip_and_port(ip, port); }
  void get_local_ip_and_port(std::string& ip, int& port) const override { whole_.get_local_ip_and_port(ip, port); }
  [[nodiscard]] socket_t socket() const override { return whole_.socket(); }

 private:
  httplib::Stream& whole_;
  std::size_t bytes_left_ = std::size_t{64} << 10;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(10);
};

/// Answers one request on each connection. Without the bounds, any user of the machine could fill its memory.
class BoundedServer final : public httplib::Server {
  bool process_and_close_socket(socket_t socket) override {
    const auto answer = [this](httplib::Stream& whole) {
      BoundedStream stream(whole);
      bool closed = false;
      return process_request(stream, true, closed, nullptr);
    };
    const bool answered =
        httplib::detail::process_client_socket(socket, read_timeout_sec_, 0, write_timeout_sec_, 0, answer);
    ::shutdown(socket, SHUT_RDWR);
    ::close(socket);
    return answered;
  }
};

#else

using BoundedServer = httplib::Server;

#endif

}  // namespace otfmill::http
