// Includes point one way, as the table of modules in docs/architecture.md has it.
#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace warpsim {
namespace {

using Modules = std::set<std::string>;

std::string unquoted(std::string_view name) { return std::string(name.substr(1, name.size() - 2)); }

/// What each module may include. A row can name only the rows above it, so there is no cycle.
std::map<std::string, Modules> documented_layers() {
  const std::string page = read_text_file(WARPSIM_SOURCE_DIR "/docs/architecture.md");
  const std::size_t start = page.find("| `support` |");
  const std::string table = page.substr(start, page.find("\n\n", start) - start);
  std::map<std::string, Modules> layers;
  for (const std::string_view row : split(table, '\n')) {
    const std::vector<std::string_view> cells = split(row, '|');
    Modules allowed = {unquoted(cells.at(1))};
    for (const std::string_view below : split(cells.at(3), ',')) {
      if (!below.empty()) allowed.merge(Modules(layers.at(unquoted(below))));
    }
    layers[unquoted(cells.at(1))] = allowed;
  }
  return layers;
}

TEST(Layers, EachModuleIncludesOnlyWhatItBuildsOn) {
  const std::filesystem::path sources = WARPSIM_SOURCE_DIR "/sim";
  const std::map<std::string, Modules> layers = documented_layers();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sources)) {
    if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
    const Modules& allowed = layers.at(*entry.path().lexically_relative(sources).begin());
    const std::string text = read_text_file(entry.path());
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with("#include \"")) continue;
      const std::string_view header = line.substr(line.find('"') + 1);
      EXPECT_TRUE(allowed.contains(std::string(header.substr(0, header.find('/'))))) << entry.path() << ": " << line;
    }
  }
}

}  // namespace
}  // namespace warpsim
