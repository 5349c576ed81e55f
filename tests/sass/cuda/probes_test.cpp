// Replays an H100's answers to the probes. Code for older architectures must give the same answers.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "binary/load.h"
#include "sass/cuda/probe_operands.h"
#include "sass/program.h"
#include "sass/test_gpu.h"

namespace warpsim::sass {
namespace {

struct Answer {
  std::int64_t warp_instructions = 0;
  std::string probe;
  std::vector<std::uint64_t> values;
};

std::vector<Answer> hardware_answers() {
  std::ifstream file(WARPSIM_SOURCE_DIR "/tests/sass/h100_answers.txt");
  std::vector<Answer> answers;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream words(line);
    Answer& answer = answers.emplace_back();
    words >> answer.warp_instructions >> answer.probe >> std::hex;
    for (std::uint64_t value = 0; words >> value;) answer.values.push_back(value);
  }
  return answers;
}

struct Tolerance {
  double relative;
  double absolute;
};

/// The error bounds that PTX states for each approximation, and the rounding of a matrix product's sums.
Tolerance tolerance_of(const std::string& probe) {
  if (probe == "f_sin_approx" || probe == "f_cos_approx") return {0, 0x1p-20};
  if (probe == "f_log2_approx") return {0x1p-22, 0x1p-22};
  if (probe == "f_tanh_approx") return {0x1p-11, 0};
  if (probe.starts_with("d_")) return {0x1p-19, 0};
  if (probe.starts_with("h_") || probe == "r_half_sums_approx") return {0x1p-10, 0x1p-24};
  if (probe == "r_half_approx") return {0x1p-21, 0x1p-14};
  return {0x1p-22, 0};
}

/// Counts of instructions hold only for the code that the GPU ran.
constexpr bool kSameCompiler = std::string_view(NVCC_VERSION) == "13.0.88";

/// The hardware repeats a few waiting instructions that we issue once, in recursion and in collectives across branches.
double count_tolerance_of(const std::string& probe) {
  return probe == "i_recursion" || probe == "i_shuffle_across_branches" ? 0.04 : 0.001;
}

void expect_close(const Answer& answer, const std::vector<std::uint64_t>& results) {
  const Tolerance tolerance = tolerance_of(answer.probe);
  const auto as_float = [](std::uint64_t bits) {
    return double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))};
  };
  auto sample = answer.values.begin();
  for (int thread = 0; thread < probes::kThreads; ++thread) {
    if (!probes::is_sampled(thread)) continue;
    const double expected = as_float(*sample++);
    const double actual = as_float(results[thread]);
    if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
    ASSERT_LE(std::abs(actual - expected), tolerance.absolute + tolerance.relative * std::abs(actual))
        << answer.probe << ", thread " << thread << ": " << actual << " for " << expected;
  }
}

binary::Cubin probes_for(int architecture) {
  return binary::load_cubin(fmt::format("{}/probes_sm_{}.cubin", CUBIN_DIR, architecture), architecture);
}

class Probes : public testing::TestWithParam<int> {};

TEST_P(Probes, GiveTheAnswersOfAnH100) {
  TestGpu gpu(probes_for(GetParam()));
  const Address out = gpu.memory.allocate(8 * probes::kThreads);
  const Address cells = gpu.memory.allocate(16 * probes::kThreads);
  std::map<char, Address> operands;
  std::size_t answered = 0;
  for (const Answer& answer : hardware_answers()) {
    if (gpu.module.cubin().find_kernel(answer.probe) == nullptr) continue;
    ++answered;
    const char kind = answer.probe.front();
    if (!operands.contains(kind)) operands[kind] = gpu.upload(probes::operands_for(kind));
    const auto unsupported = gpu.module.unsupported_in(answer.probe);
    EXPECT_THAT(unsupported, testing::IsEmpty()) << answer.probe;
    if (!unsupported.empty()) continue;
    const UntimedResult run = gpu.run(
        gpu.request(answer.probe, {probes::kThreads / probes::kBlock}, {probes::kBlock}, {operands[kind], out, cells}));
    const auto results = gpu.download<std::uint64_t>(out);
    if (answer.values.size() > 1) {
      expect_close(answer, results);
    } else {
      EXPECT_EQ(probes::digest(results), answer.values.at(0)) << answer.probe;
    }
    if (GetParam() == 90 && kSameCompiler) {
      EXPECT_NEAR(run.warp_instructions, answer.warp_instructions,
                  count_tolerance_of(answer.probe) * answer.warp_instructions)
          << answer.probe;
    }
  }
  EXPECT_EQ(answered, gpu.module.cubin().kernels.size()) << "run record.sh on a GPU for the new probes";
}

/// The encoding has a reuse bit for each hardware slot, and the text marks the register in that slot.
TEST_P(Probes, ReuseBitsPointAtTheMarkedRegisters) {
  const binary::Cubin cubin = probes_for(GetParam());
  const Listing listing(cubin.listing, cubin.origin);
  const CodeImage no_library{.address = CodeImage::kLibraryAddress};
  const std::map<std::string_view, Address> no_variables;
  int marks = 0;
  for (const binary::KernelInfo& kernel : cubin.kernels) {
    CodeImage image;
    image.append(listing.read(cubin.sections[kernel.code_section].name));
    const Program program(image, {cubin.architecture, &no_library, &no_variables});
    for (std::size_t i = 0; i < image.instructions.size(); ++i) {
      std::vector<int> marked;
      for (const Operand& operand : parse_statement(image.instructions[i].text).operands) {
        if (operand.reused) marked.push_back(operand.index);
      }
      std::vector<int> kept;
      const Op& op = program.ops()[i];
      for (int slot = 0; slot < 3; ++slot) {
        if ((op.control.reuse >> slot & 1) != 0) kept.push_back(op.slots[slot].first);
      }
      EXPECT_TRUE(kept == marked) << image.instructions[i].text << " has reuse bits " << +op.control.reuse;
      marks += static_cast<int>(marked.size());
    }
  }
  EXPECT_GT(marks, 100);
}

INSTANTIATE_TEST_SUITE_P(, Probes, testing::Values(75, 80, 89, 90),
                         [](const auto& test) { return fmt::format("sm_{}", test.param); });

}  // namespace
}  // namespace warpsim::sass
