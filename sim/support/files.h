// Reading and writing whole files. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "support/error.h"

namespace warpsim {

constexpr std::uint64_t kMaxTextFileBytes = std::uint64_t{64} << 20;

/// The bytes as they are. A longer file is refused without being read.
std::string read_binary_file(const std::filesystem::path& path, std::uint64_t max_bytes);

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16, UTF-32 or Windows-1252 with any line ends.
std::string decode_text(std::string_view bytes, const Location& where);
std::string read_text_file(const std::filesystem::path& path, std::uint64_t max_bytes = kMaxTextFileBytes);

/// A file that appears whole or not at all: it is written beside its destination and renamed by `commit`.
/// Devices and pipes, such as /dev/stdout, are written in place.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  /// Discards what was not committed.
  ~AtomicFile();

  std::ostream& stream() { return stream_; }
  /// Throws if any write failed, as on a full disk, and then leaves an earlier file of that name untouched.
  void commit();

 private:
  std::string shown_name_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;  ///< Empty when writing in place, and once committed.
  std::ofstream stream_;
};

void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// The folder of that name ("configs" or "traces") that came with warpsim. It is sought in $WARPSIM_DATA, then in
/// share/warpsim above the running program or library, then in the checkout and the installation that it was built for.
std::filesystem::path data_folder(std::string_view name);

}  // namespace warpsim
