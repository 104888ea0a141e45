#include "record/live/loaded_modules.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>
#include <utility>

#include "record/symbols.hpp"

namespace otfmill::record {
namespace {

std::string build_id_in(std::span<const unsigned char> notes) {
  const auto padded = [](std::size_t bytes) { return (bytes + 3) / 4 * 4; };
  for (ElfW(Nhdr) note; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = sizeof note + padded(note.n_namesz);
    if (start + padded(note.n_descsz) > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
        std::memcmp(&notes[sizeof note], "GNU", 4) == 0)
      return build_id_text(notes.subspan(start, note.n_descsz));
    notes = notes.subspan(start + padded(note.n_descsz));
  }
  return "";
}

/// The program has no name here, and the kernel's own library has no file.
std::string path_of_module(const std::string& name) {
  std::error_code unknown;
  if (name.empty()) return std::filesystem::read_symlink("/proc/self/exe", unknown);
  return name.find('/') == std::string::npos ? name : std::filesystem::absolute(name, unknown).string();
}

}  // namespace

LoadedModules::Loaded LoadedModules::describe(const dl_phdr_info& listed) {
  Loaded loaded{.module = {.path = path_of_module(listed.dlpi_name)}, .bias = listed.dlpi_addr};
  for (const ElfW(Phdr) & segment : std::span(listed.dlpi_phdr, listed.dlpi_phnum)) {
    const std::uintptr_t begin = loaded.bias + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) {
      loaded.begin = std::min(loaded.begin, begin);
      loaded.end = std::max(loaded.end, begin + segment.p_memsz);
    } else if (segment.p_type == PT_NOTE && loaded.module.build_id.empty()) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      loaded.module.build_id = build_id_in({reinterpret_cast<const unsigned char*>(begin), segment.p_memsz});
    }
  }
  return loaded;
}

bool LoadedModules::refresh() {
  struct Listing {
    LoadedModules& modules;
    bool begun = false;
  } listing{*this};
  const auto add = [](dl_phdr_info* listed, std::size_t, void* state) {
    auto& [modules, begun] = *static_cast<Listing*>(state);
    if (!std::exchange(begun, true)) {
      if (listed->dlpi_adds == modules.loads_ && listed->dlpi_subs == modules.unloads_) return 1;
      modules.loaded_.clear();
      modules.loads_ = listed->dlpi_adds;
      modules.unloads_ = listed->dlpi_subs;
    }
    modules.loaded_.push_back(describe(*listed));
    return 0;
  };
  const std::uint64_t unloads_before = unloads_;
  ::dl_iterate_phdr(add, &listing);
  return unloads_ != unloads_before;
}

const LoadedModules::Loaded* LoadedModules::find(std::uintptr_t address) const {
  const auto holds = [&](const Loaded& loaded) { return address >= loaded.begin && address < loaded.end; };
  const auto found = std::find_if(loaded_.begin(), loaded_.end(), holds);
  return found != loaded_.end() ? &*found : nullptr;
}

}  // namespace otfmill::record
