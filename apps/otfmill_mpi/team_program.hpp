#pragma once

// A program whose ranks run one command together, and speak with one voice: the leader's.

#include "cli/parser.hpp"
#include "distributed/team.hpp"

namespace otfmill::cli {

class TeamCommand : public Command {
 public:
  using Command::Command;

  int run_on(distributed::Team& team) {
    team_ = &team;
    return run();
  }

 protected:
  /// All that may throw belongs into one of its steps.
  [[nodiscard]] distributed::Team& team() const { return *team_; }

 private:
  distributed::Team* team_ = nullptr;
};

/// The whole of a `main`. The program's commands must be `TeamCommand`s.
int run_team_program(Program program, int argc, char** argv);

}  // namespace otfmill::cli
