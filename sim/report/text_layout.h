// The pieces that terminal output is made of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/number_text.h"

namespace warpsim {

struct TextStyle {
  bool colour = false;
  int columns = 100;

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string dim(std::string_view text) const { return paint("2", text); }
  [[nodiscard]] std::string warning(std::string_view text) const { return paint("33", text); }
  [[nodiscard]] std::string error(std::string_view text) const { return paint("1;31", text); }
  /// `code` is an ANSI graphics code such as "36".
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;
};

/// A bar of up to `cells` characters, for a share from 0 to 1.
std::string share_bar(double share, int cells);
/// Users' text with its control characters replaced, so that it cannot drive the terminal; cut to `most` characters.
std::string printable(std::string_view text, std::size_t most = std::string::npos);
/// Breaks at spaces to fit `columns`. Every line starts with `indent` spaces and ends in a newline.
std::string wrapped(std::string_view text, int columns, int indent = 0);

/// Columns that fit their contents.
class TextTable {
 public:
  /// `alignment` has an 'l' or 'r' for each column. With no headings, there is no heading row.
  explicit TextTable(std::string alignment, std::vector<std::string> headings = {});
  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string render(const TextStyle& style, int indent = 2) const;

 private:
  std::string alignment_;
  bool has_headings_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace warpsim
