#pragma once

// The file operations that recordings need. All but `exists` throw `FileError`.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace otfmill::record {

bool exists(const std::string& path);
std::string absolute_path(const std::string& path);
void make_folders(const std::string& path);
void move_file(const std::string& from, const std::string& to);

/// For these, what is missing counts as empty.
void remove_tree(const std::string& path);
std::vector<std::filesystem::path> entries_of(const std::string& folder);
std::string read_text(const std::string& path, std::uint64_t most_bytes = UINT64_MAX);

/// The text of a small file of /proc or /sys, or nothing if it cannot be read.
std::string kernel_file(const std::string& path);

}  // namespace otfmill::record
