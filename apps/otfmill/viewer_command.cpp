#include "cli/browser.hpp"
#include "cli/terminal.hpp"
#include "cli/trace_arguments.hpp"
#include "otfmill/error.hpp"
#include "viewer/site.hpp"

namespace otfmill::cli {
namespace {

class ViewCommand final : public Command {
 public:
  ViewCommand()
      : Command("view", "Zoom from the whole run to one call, in a browser",
                "  otfmill view run/traces.otf2\n"
                "  otfmill view run --port 8000 --no-browser") {
    option("--port", &port_, "N", "The port of 127.0.0.1 to listen on (default: any free one)");
    flag("--no-browser", &no_browser_, "Only print the address");
  }

  int run() override {
    if (port_ > UINT16_MAX) throw UsageError("--port must be at most 65535");
    // Nothing is written, so Ctrl-C may end the process at once.
    const ReadOptions read = trace_.plain_read_options();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    BrowserLaunch browser;
    const auto listening = [&](const std::string& address) {
      write_output(address + "\n");
      flush_output();
      if (!no_browser_) browser.open(address);
    };
    const auto ready = [](const base::Notes& warnings) {
      print_warnings(warnings);
      write_output("Ready. Ctrl-C ends it.\n");
      flush_output();
    };
    view::serve_viewer(archive, read,
                       {static_cast<std::uint16_t>(port_), listening, ready, [&] { browser.remove_file(); }});
  }

 private:
  TraceArguments trace_{*this};
  unsigned port_ = 0;
  bool no_browser_ = false;
};

const Registration<ViewCommand> view_command(69);

}  // namespace
}  // namespace otfmill::cli
