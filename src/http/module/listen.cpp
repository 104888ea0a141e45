#include <cerrno>

#include "http/module/bounded_server.hpp"
#include "http/server.hpp"

namespace otfmill::http {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t connections_at_once = 32;

Response respond(const Service& service, const httplib::Request& request) {
  if (request.method != "GET") return {Status::method_not_allowed, "Only GET is served."};
  if (request.has_header("Range")) return {Status::bad_request, "Ranges are not served."};
  return service.answer({request.get_header_value("Host"), request.path, request.params});
}

void send(Response made, httplib::Response& response) {
  response.status = static_cast<int>(made.status);
  if (made.status != Status::ok) return response.set_content(made.body, made.type);
  // A body would be compressed with Brotli at its slowest setting. What a provider gives is sent as it is.
  const auto body = std::make_shared<std::string>(std::move(made.body));
  response.set_content_provider(body->size(), made.type, [body](std::size_t offset, std::size_t bytes, auto& sink) {
    return sink.write(body->data() + offset, bytes);
  });
}

}  // namespace
}  // namespace otfmill::http

int otfmill_http_listen(const otfmill::http::Service& service) {
  using namespace otfmill::http;
  BoundedServer server;
  // The library's default is SO_REUSEPORT, with which a second server would share the port.
  socket_t listening = -1;
  server.set_socket_options([&](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    listening = socket;
  });
  server.new_task_queue = [] { return new httplib::ThreadPool(connections_at_once); };
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
  // Before routing, so that no request's body is ever read.
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    send(respond(service, request), response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int port = service.port == 0 ? server.bind_to_any_port(loopback) : service.port;
  if (port < 0 || (service.port != 0 && !server.bind_to_port(loopback, port))) return errno;
  // The library's backlog of 5 is less than one page asks for at once, and a refused connection waits a second.
  ::listen(listening, SOMAXCONN);
  service.begin(static_cast<std::uint16_t>(port));
  server.listen_after_bind();
  return errno;
}
