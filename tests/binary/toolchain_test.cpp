// These call nvcc, ptxas and nvdisasm.
#include "binary/toolchain.h"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <random>

#include "binary/code_files.h"
#include "binary/disassembly.h"
#include "binary/elf_file.h"
#include "binary/fatbin.h"
#include "binary/load.h"

namespace warpsim::binary {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStorePtx = R"(
.version 7.0
.target sm_75
.address_size 64
.global .u32 table[2] = {7, 9};
.global .u64 second = table + 4;
.visible .entry store(.param .u64 target) {
  .reg .u64 to, from;
  .reg .u32 value;
  ld.param.u64 to, [target];
  ld.global.u64 from, [second];
  ld.global.u32 value, [from];
  st.global.u32 [to], value;
  ret;
}
)";

class Toolchain : public CodeFiles {
 protected:
  Toolchain() { setenv("WARPSIM_CACHE", (folder / "cache").c_str(), 1); }
  ~Toolchain() override {
    for (const char* variable : {"WARPSIM_CACHE", kNvcc.variable, kPtxas.variable}) unsetenv(variable);
  }

  /// Puts a script in front of the tool, which adds a byte to a file at each call.
  void count_calls_to(const Tool& tool) const {
    const fs::path script = write(
        "counter", "#!/bin/sh\nprintf x >> \"$0.calls\"\nexec '" + find_tool(tool).value().string() + "' \"$@\"\n");
    fs::permissions(script, fs::perms::owner_all);
    setenv(tool.variable, script.c_str(), 1);
  }
  [[nodiscard]] std::uintmax_t calls() const { return fs::file_size(folder / "counter.calls"); }
};

TEST_F(Toolchain, CompilesOnceUntilAHeaderChanges) {
  count_calls_to(kNvcc);
  fs::create_directory(folder / "my kernels");
  write("my kernels/sizé.h", "using Value = int;\n");
  const fs::path source = write("my kernels/a $(exit) `b`.cu", "#include \"sizé.h\"\n__global__ void k(Value) {}\n");
  const auto parameter_bytes = [&] {
    return read_elf(compile_cuda(source, Product::cubin, 90), "k").kernels.at(0).parameter_bytes;
  };
  auto concurrent = std::async(std::launch::async, parameter_bytes);
  EXPECT_EQ(parameter_bytes(), 4);
  EXPECT_EQ(concurrent.get(), 4);
  EXPECT_EQ(calls(), 1);
  write("my kernels/sizé.h", "using Value = double;\n");
  EXPECT_EQ(parameter_bytes(), 8);
}

TEST_F(Toolchain, ADamagedCacheOnlyCostsTime) {
  count_calls_to(kPtxas);
  const std::string cubin = assemble_ptx(kStorePtx, 90, "k.ptx");
  for (const auto& entry : fs::directory_iterator(cache_folder().value())) fs::resize_file(entry, 100);
  EXPECT_EQ(assemble_ptx(kStorePtx, 90, "k.ptx"), cubin);
  EXPECT_EQ(calls(), 2);
}

TEST_F(Toolchain, FailuresNameTheUsersFileAndTheFix) {
  const fs::path broken = write("broken.ptx", std::string(kStorePtx) + "nonsense;\n");
  EXPECT_THAT([&] { load_cubin(broken, 90); }, refuses_with("broken.ptx, line 16"));
  setenv(kPtxas.variable, "/no/ptxas", 1);
  EXPECT_THAT([&] { load_cubin(broken, 90); }, refuses_with("correct or unset WARPSIM_PTXAS"));
}

/// sm_75 keeps addends in the data, and sm_90 in the relocations.
TEST_F(Toolchain, ACubinAndItsPlainListingBothGiveTheSourcesData) {
  for (const int architecture : {75, 90}) {
    const std::string bytes = assemble_ptx(kStorePtx, architecture, "k.ptx");
    const std::string listing = disassemble(bytes, ListingScope::everything, "k");
    for (const Cubin& cubin : {read_elf(bytes, "k"), read_disassembly(listing, "k")}) {
      EXPECT_EQ(cubin.architecture, architecture);
      const Symbol& table = *cubin.find_symbol("table");
      EXPECT_EQ(table.size, 8);
      EXPECT_EQ(cubin.sections[table.section].data.at(table.offset + 4), 9);
      const Symbol& second = *cubin.find_symbol("second");
      EXPECT_THAT(cubin.relocations, testing::Contains(testing::FieldsAre(second.section, second.offset,
                                                                          &table - cubin.symbols.data(), 4)));
    }
  }
}

TEST_F(Toolchain, ADamagedCubinIsNeverWorseThanARefusal) {
  const std::string bytes = assemble_ptx(kStorePtx, 90, "k.ptx");
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = bytes;
    for (int i = 0; i < 4; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      read_elf(damaged, "k");
    } catch (const InputError&) {
      ++refused;
    } catch (const Unsupported&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Toolchain, AFatBinaryGivesTheImageThatADriverWouldPick) {
  const fs::path ptx = write("k.ptx", kStorePtx);
  const auto build = [&](const char* compression) {
    const ProcessOutput nvcc =
        run_process({{find_tool(kNvcc).value(), "-fatbin", "-Xfatbin=-compress-all", compression, "-arch=compute_75",
                      "-code=sm_80,compute_75", ptx, "-o", folder / "k.fatbin"}});
    return nvcc.status.succeeded() ? read_binary_file(folder / "k.fatbin", 1 << 20) : std::string();
  };
  const std::string by_default = build("-O3");
  EXPECT_EQ(load_fatbin(by_default, 86, "app").architecture, 80);
  EXPECT_EQ(load_fatbin(by_default, 90, "app").architecture, 90);
  // Toolkits that lack this option use LZ4 by default, and the others Zstandard.
  const std::string lz4 = build("--compress-mode=speed");
  const std::vector<FatbinImage> images = read_fatbin(lz4.empty() ? by_default : lz4, "app");
  EXPECT_EQ(std::ranges::count_if(images, [](const FatbinImage& image) { return is_elf(image.contents); }), 1);
}

}  // namespace
}  // namespace warpsim::binary
