// YAML launches of CUDA code (docs/cuda.md): documents with `cuda` and `args` in place of a program.
#pragma once

#include <memory>
#include <vector>

#include "kernel/kernel.h"
#include "kernel/overrides.h"
#include "support/cache.h"
#include "support/yaml.h"

namespace warpsim {

bool is_cuda_launch(const std::vector<YamlNode>& documents);

/// One kernel per document. All are compiled and checked here, before any runs. Throws InputError or Unsupported.
std::unique_ptr<Workload> load_cuda_launch(const std::vector<YamlNode>& documents, const Device& device,
                                           const WorkloadOverrides& overrides = {});

/// Adds what the launches take from outside their documents: the compiled code, and the files that fill arrays.
void add_cuda_inputs(CacheKey& key, const std::vector<YamlNode>& documents, const Device& device,
                     const WorkloadOverrides& overrides = {});

}  // namespace warpsim
