#include "http/server.hpp"

#include <filesystem>
#include <system_error>

#include "base/shared_library.hpp"
#include "otfmill/error.hpp"

namespace otfmill::http {

void serve(const Service& service) {
  const std::filesystem::path own_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = own_folder / OTFMILL_INSTALLED_MODULE / "libotfmill-http.so";
  const std::filesystem::path built = own_folder / "../lib/libotfmill-http.so";
  const base::SharedLibrary module((exists(installed) ? installed : built).c_str(), "serving a page");
  OTFMILL_FUNCTION_OF(module, otfmill_http_listen);
  const int error = otfmill_http_listen(service);
  throw Error("cannot listen on port " + std::to_string(service.port) +
              " of 127.0.0.1: " + std::generic_category().message(error));
}

}  // namespace otfmill::http
