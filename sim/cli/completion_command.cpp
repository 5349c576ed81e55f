// Shell completion scripts, generated from the commands' own declarations.
#include <fmt/format.h>

#include <iostream>

#include "cli/commands.h"
#include "device/load.h"
#include "support/text.h"

namespace warpsim::cli {
namespace {

/// What can follow an option, going by how its help shows the value.
struct ValueCompletion {
  std::string words;
  bool files = false;
};

ValueCompletion complete_value(const std::string& value) {
  if (value.find("NAME|FILE") != std::string::npos) return {fmt::format("{}", fmt::join(preset_names(), " ")), true};
  if (value == "PATH=VALUE") return {fmt::format("{}=", fmt::join(device_key_paths(), "= "))};
  if (value.find_first_not_of("abcdefghijklmnopqrstuvwxyz-|") == std::string::npos) {
    return {fmt::format("{}", fmt::join(split(value, '|'), " "))};
  }
  return {"", value.find("FILE") != std::string::npos || value == "DIR"};
}

ValueCompletion complete_operand(const Command& command) {
  if (command.operands.empty()) return {};
  const std::string words = complete_value(command.operands.front()).words;
  return {words, words.empty()};
}

std::string bash_script(const std::vector<Command>& commands) {
  const auto choose = [](const ValueCompletion& completion) {
    return fmt::format("choices='{}' files={}", completion.words, completion.files ? 1 : 0);
  };
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    std::string options = "--help";
    for (const Option& option : command.options) {
      options += " --" + option.name;
      if (option.value.empty()) continue;
      cases += fmt::format("    '{} --{} '*) {} ;;\n", command.name, option.name, choose(complete_value(option.value)));
    }
    cases += fmt::format("    '{} '*' -'*) choices='{}' ;;\n", command.name, options);
    cases += fmt::format("    '{} '*) {} ;;\n", command.name, choose(complete_operand(command)));
  }
  return fmt::format(R"(_warpsim() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} choices='' files=0 line
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $current" in
    "$current ${{COMP_WORDS[0]}} $current") choices='{}--help --version' ;;
{}  esac
  COMPREPLY=()
  while IFS= read -r line; do COMPREPLY+=("$line"); done < <(
    compgen -W "$choices" -- "$current"
    if [ "$files" = 1 ]; then compgen -f -- "$current"; fi
  )
  if [ "$files" = 1 ]; then compopt -o filenames 2>/dev/null; fi
  if [[ ${{COMPREPLY[0]}} == *= ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}}
complete -F _warpsim warpsim
)",
                     names, cases);
}

std::string fish_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' || c == '\\' ? "\\" : "") += c;
  return quoted + "'";
}

std::string fish_script(const std::vector<Command>& commands) {
  const auto choose = [](const ValueCompletion& completion) {
    return fmt::format("{} -a '{}'", completion.files ? "-F" : "-f", completion.words);
  };
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c warpsim -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          fish_quoted(command.summary));
    const std::string prefix = fmt::format("complete -c warpsim -n '__fish_seen_subcommand_from {}'", command.name);
    script += fmt::format("{} {}\n", prefix, choose(complete_operand(command)));
    for (const Option& option : command.options) {
      script += fmt::format("{} -l {} -d {}{}\n", prefix, option.name, fish_quoted(option.help),
                            option.value.empty() ? "" : " -r " + choose(complete_value(option.value)));
    }
  }
  return script;
}

int print_completion(const Arguments& arguments) {
  const std::string& shell = arguments.operands.front();
  if (shell == "bash" || shell == "zsh") {
    std::cout << (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") << bash_script(all_commands());
  } else if (shell == "fish") {
    std::cout << fish_script(all_commands());
  } else {
    throw InputError({}, fmt::format("there is no completion for {}", in_quotes(shell)), "choose bash, zsh or fish");
  }
  return kExitDone;
}

}  // namespace

Command completion_command() {
  return {
      .name = "completion",
      .summary = "Print a script that completes commands, options and devices in your shell",
      .operands = {"bash|zsh|fish"},
      .examples = {{"completion bash > ~/.local/share/bash-completion/completions/warpsim", "For every new bash"},
                   {"completion fish | source", "For this fish session"}},
      .run = print_completion,
  };
}

}  // namespace warpsim::cli
