// Every reader of outside input, behind one signature, for the fuzzer and its test.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsim::fuzz {

std::vector<std::string> reader_names();

/// Reads the bytes, and briefly runs what they describe. Returns the refusal, or nothing if they were accepted.
/// Any exception that escapes is a bug.
std::string feed_reader(std::string_view name, std::string_view bytes);

}  // namespace warpsim::fuzz
