#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "report/text_layout.h"

namespace warpsim::cli {

std::string program_help(const std::vector<Command>& commands, const TextStyle& style);
std::string command_help(const Command& command, const TextStyle& style);

}  // namespace warpsim::cli
