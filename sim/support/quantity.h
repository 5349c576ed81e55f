// Numbers as people write them: 1024, 1_024, 0x400, 1e6, 48KB, 48 KiB, 14.4 GB/s, 1.98 GHz.
// Each parser takes the whole text or throws an InputError at `where`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"

namespace warpsim {

/// Decimal, 0x or 0b. A leading zero does not mean octal. 1e6 and 64.0 are whole numbers too.
std::optional<std::int64_t> try_parse_integer(std::string_view text);
/// A finite number.
std::optional<double> try_parse_number(std::string_view text);

/// Whether it is like 1.000 or 30.720, which is a whole number of thousands in some countries and not in others.
bool could_mark_thousands(std::string_view text);

std::int64_t parse_integer(std::string_view text, const Location& where);
double parse_number(std::string_view text, const Location& where);
bool parse_flag(std::string_view text, const Location& where);

/// What a quantity measures, and so which units it takes.
enum class Unit : std::uint8_t {
  none,
  share,             ///< 0.9 or 90%
  bytes,             ///< B, KiB, MiB, GiB. KB, MB and GB mean the same, as they do on a data sheet.
  cycles,            ///< A bare number or "cycles"; with a clock, also ns and us.
  bytes_per_cycle,   ///< A bare number or "B/cycle"; with a clock, also GB/s. Or "unlimited".
  bytes_per_second,  ///< MB/s, GB/s, TB/s (decimal), GiB/s; with a clock, also B/cycle. Or "unlimited".
  hertz,             ///< Hz, kHz, MHz, GHz
};

/// In bytes, cycles, bytes per cycle, bytes per second or Hz. `clock` is in Hz, or 0 if there is none.
double parse_quantity(std::string_view text, Unit unit, const Location& where, double clock = 0);
/// Text that `parse_quantity` reads back exactly: "48 KiB", "14.4 GB/s".
std::string format_quantity(double value, Unit unit);

/// A whole, non-negative number of bytes.
std::int64_t parse_bytes(std::string_view text, const Location& where);

}  // namespace warpsim
