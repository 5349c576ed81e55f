// YAML documents as a read-only tree in which every node knows its file and line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace warpsim {

constexpr std::uint64_t kMaxYamlBytes = std::uint64_t{4} << 20;
constexpr int kMaxYamlDepth = 100;
constexpr std::int64_t kMaxYamlNodes = 500'000;  ///< In one file, counting each alias as a copy.

struct YamlEntry;

/// Cheap to copy. Aliases and `<<` merges are already resolved, and no map has a key twice.
/// Accessors throw an InputError at the node's line if it is of another kind.
class YamlNode {
 public:
  enum class Kind : std::uint8_t { empty, scalar, list, map };
  struct Data;

  explicit YamlNode(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  /// A scalar from elsewhere, such as the command line.
  static YamlNode scalar(std::string text, const Location& where);

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_empty() const { return kind() == Kind::empty; }
  [[nodiscard]] bool is_scalar() const { return kind() == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind() == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind() == Kind::map; }
  /// Written inside [...] or {...}.
  [[nodiscard]] bool is_inline() const;
  [[nodiscard]] Location where() const;

  /// Trimmed.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;
  /// The position of the text among `names`, compared as `canonical_name` does.
  [[nodiscard]] int choice(const std::vector<std::string>& names) const;

  /// An empty node counts as an empty list or map.
  [[nodiscard]] const std::vector<YamlNode>& items() const;
  [[nodiscard]] const std::vector<YamlEntry>& entries() const;

  /// The value of a fixed key, given in canonical form, however the file spells it.
  [[nodiscard]] std::optional<YamlNode> find(std::string_view key) const;
  [[nodiscard]] YamlNode at(std::string_view key) const;
  /// Refuses any other key, suggesting the nearest, and two spellings of one key. Keys that begin "x-" are the
  /// user's own, as a place for anchors.
  void allow_keys(const std::vector<std::string>& keys) const;

  [[noreturn]] void fail(const std::string& cause, const std::string& fix = {}) const;

 private:
  std::shared_ptr<const Data> data_;
};

struct YamlEntry {
  YamlNode key;  ///< A scalar, as written.
  YamlNode value;

  [[nodiscard]] bool is_users_own() const { return key.text().starts_with("x-"); }
};

/// The documents that are not empty. `text` is UTF-8, and `file` is for messages.
std::vector<YamlNode> parse_yaml(std::string_view text, const std::string& file);
/// At least one document.
std::vector<YamlNode> read_yaml_file(const std::filesystem::path& path);

/// Refuses a document whose optional `format` key names a later version than this program reads.
void check_format_version(const YamlNode& document);

/// `text` as a YAML scalar that reads back unchanged, quoted only if it must be.
std::string yaml_scalar(std::string_view text);

}  // namespace warpsim
