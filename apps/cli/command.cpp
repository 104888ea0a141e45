#include "cli/command.hpp"

#include <map>

namespace otfmill::cli {
namespace {

std::multimap<int, std::function<std::unique_ptr<Command>()>>& registry() {
  static std::multimap<int, std::function<std::unique_ptr<Command>()>> makers;
  return makers;
}

}  // namespace

void register_command(int place, std::function<std::unique_ptr<Command>()> make) {
  registry().emplace(place, std::move(make));
}

Commands registered_commands() {
  Commands commands;
  for (const auto& [place, make] : registry()) commands.push_back(make());
  return commands;
}

}  // namespace otfmill::cli
