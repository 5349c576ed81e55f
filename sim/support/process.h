// Runs other programs from an argument vector. No shell is involved, so arguments need no quoting.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpsim {

struct Command {
  std::vector<std::string> arguments;              ///< The first is the program: a path, or a name to find on PATH.
  std::map<std::string, std::string> environment;  ///< Added to our own.
};

struct ExitStatus {
  int code = 0;
  int signal = 0;  ///< The signal that killed it; 0 if it exited.

  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  /// "exited with status 1" or "was killed by signal 11 (Segmentation fault)"
  [[nodiscard]] std::string describe() const;
};

struct ProcessOutput {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Empty if the variable is not set.
std::string environment_text(const char* variable);

/// The executable file that `name` means: itself if it has a slash, or else the first match on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Runs to the end with empty input, collecting what it prints. Throws InputError if it cannot be started.
ProcessOutput run_process(const Command& command);

/// Starts a program that shares our standard streams. Throws InputError if it cannot be started.
pid_t start_process(const Command& command);
ExitStatus wait_for_process(pid_t process);

/// Closes a file descriptor when it goes.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { reset(); }

  [[nodiscard]] int get() const { return descriptor_; }
  void reset(int descriptor = -1);

 private:
  int descriptor_;
};

}  // namespace warpsim
