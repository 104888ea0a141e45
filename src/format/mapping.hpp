#pragma once

namespace otfmill::format {

/// From now on this process reads files and never maps them. That is slower, but a mapped file that someone truncates
/// raises SIGBUS, and a process that runs for hours must expect that.
void stop_mapping_files();

}  // namespace otfmill::format
