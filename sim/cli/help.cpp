#include "cli/help.h"

#include <fmt/core.h>

namespace warpsim::cli {
namespace {

/// A term, and its meaning in a column to the right.
std::string help_entry(const std::string& term, const std::string& meaning, int column, const TextStyle& style) {
  const std::string head = "  " + term;
  std::string text = wrapped(meaning, style.columns, column);
  if (static_cast<int>(head.size()) + 2 > column) return head + '\n' + text;
  return text.replace(0, head.size(), head);
}

std::string examples_help(const std::vector<Example>& examples, const TextStyle& style) {
  std::string text = examples.empty() ? "" : '\n' + style.bold("Examples") + '\n';
  for (const Example& example : examples) {
    text += fmt::format("  {}\n  warpsim {}\n", style.dim("# " + example.purpose), example.command);
  }
  return text;
}

}  // namespace

std::string program_help(const std::vector<Command>& commands, const TextStyle& style) {
  std::string text = fmt::format(
      "warpsim simulates SIMT GPUs, to say how long a kernel takes, why, and what would help.\n\n"
      "{} warpsim COMMAND [options]\n       warpsim COMMAND --help\n       warpsim --version\n\n{}\n",
      style.bold("Usage:"), style.bold("Commands"));
  for (const Command& command : commands) text += help_entry(command.name, command.summary, 15, style);
  text += examples_help({commands.front().examples.front()}, style) + '\n';
  return text + wrapped(
                    "Exit status: 0 done; 1 a comparison exceeded its tolerance; 2 bad input; 3 deadlock or cycle "
                    "limit; 4 the kernel faulted or used something unsupported; 130 interrupted.",
                    style.columns);
}

std::string command_help(const Command& command, const TextStyle& style) {
  std::string text = fmt::format("{} warpsim {}", style.bold("Usage:"), command.name);
  if (!command.options.empty()) text += " [options]";
  if (command.forwards_operands) text += " --";
  for (const std::string& operand : command.operands) text += ' ' + operand;
  text += "\n\n" + wrapped(command.description.empty() ? command.summary : command.description, style.columns);
  if (!command.options.empty()) text += '\n' + style.bold("Options") + '\n';
  for (const Option& option : command.options) {
    const std::string term = "--" + option.name + (option.value.empty() ? "" : ' ' + option.value);
    text += help_entry(term, option.help, 26, style);
  }
  return text + examples_help(command.examples, style);
}

}  // namespace warpsim::cli
