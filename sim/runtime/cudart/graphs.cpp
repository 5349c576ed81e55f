// An executable graph is a copy of the graph that it was made from.
#include <algorithm>

#include "runtime/cudart/copies.h"
#include "runtime/cudart/launches.h"
#include "runtime/cudart/streams.h"

namespace warpsim::runtime {
namespace {

using NodeHandle = std::uintptr_t;

/// cudaKernelNodeParams
struct KernelNode {
  const void* function;
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;

  [[nodiscard]] Work work() const { return launch_work(function, {grid, block, shared_bytes}, arguments); }
};

/// cudaMemsetParams
struct FillNode {
  void* target;
  std::size_t pitch;
  unsigned value;
  unsigned value_bytes;
  std::size_t width;
  std::size_t height;

  [[nodiscard]] Work work() const {
    require(value_bytes == 1 || value_bytes == 2 || value_bytes == 4);
    return fill_work({target, pitch}, value, value_bytes, {width * value_bytes, height, 1});
  }
};

/// cudaHostNodeParams
struct HostNode {
  void (*function)(void*);
  void* data;
};

/// The dependencies are earlier nodes, so they need no record.
template <class MakeWork>
Error add_node(NodeHandle* node, Graph* graph, MakeWork make_work) {
  return api([&] { out(node) = handles<Graph>().at(graph).add(make_work()); });
}

}  // namespace

std::uintptr_t Graph::add(Work work) {
  static NodeHandle last_handle = 0;
  nodes.push_back({++last_handle, std::move(work)});
  return last_handle;
}

void Graph::run() const {
  for (const Node& node : nodes) {
    if (context().fault == Error::success) node.work();
  }
}

CUDA_API Error cudaStreamBeginCapture(Stream* stream, int /*mode*/) {
  return api([&] {
    require(resolve(stream).capture == nullptr, Error::illegal_state);
    resolve(stream).capture = handles<Graph>().create();
  });
}

CUDA_API Error cudaStreamEndCapture(Stream* stream, Graph** result) {
  return api([&] {
    Graph* graph = resolve(stream).capture;
    require(graph != nullptr, Error::illegal_state);
    const auto leave = [&](auto& member) {
      if (member.capture == graph) member.capture = nullptr;
    };
    leave(resolve(nullptr));
    handles<Stream>().for_each(leave);
    handles<Event>().for_each(leave);
    out(result) = graph;
  });
}

CUDA_API Error cudaStreamIsCapturing(Stream* stream, int* status) {
  return api([&] { out(status) = resolve(stream).capture != nullptr ? 1 : 0; });
}

CUDA_API Error cudaThreadExchangeStreamCaptureMode() { return accept(); }

CUDA_API Error cudaGraphCreate(Graph** result, unsigned /*flags*/) {
  return api([&] { out(result) = handles<Graph>().create(); });
}

CUDA_API Error cudaGraphClone(Graph** result, Graph* graph) {
  return api([&] { out(result) = handles<Graph>().create(handles<Graph>().at(graph)); });
}

CUDA_API Error cudaGraphDestroy(Graph* graph) {
  return api([&] { handles<Graph>().destroy(graph); });
}

CUDA_API Error cudaGraphInstantiate(Graph** result, Graph* graph) { return cudaGraphClone(result, graph); }
CUDA_API Error cudaGraphInstantiateWithFlags(Graph** result, Graph* graph) { return cudaGraphClone(result, graph); }
CUDA_API Error cudaGraphExecDestroy(Graph* executable) { return cudaGraphDestroy(executable); }
CUDA_API Error cudaGraphUpload() { return accept(); }

CUDA_API Error cudaGraphLaunch(Graph* executable, Stream* stream) {
  return api([&] { submit(stream, [graph = handles<Graph>().at(executable)] { graph.run(); }); });
}

/// `outcome` is the first member of cudaGraphExecUpdateResultInfo.
CUDA_API Error cudaGraphExecUpdate(Graph* executable, Graph* graph, int* outcome) {
  return api([&] {
    handles<Graph>().at(executable) = handles<Graph>().at(graph);
    out(outcome) = 0;
  });
}

CUDA_API Error cudaGraphGetNodes(Graph* graph, NodeHandle* nodes, std::size_t* count) {
  return api([&] {
    const std::vector<Graph::Node>& all = handles<Graph>().at(graph).nodes;
    out(count) = nodes == nullptr ? all.size() : std::min(out(count), all.size());
    for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = all[i].id;
  });
}

CUDA_API Error cudaGraphAddKernelNode(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                      std::size_t /*count*/, const KernelNode* kernel) {
  return add_node(node, graph, [&] { return out(kernel).work(); });
}

CUDA_API Error cudaGraphAddMemcpyNode(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                      std::size_t /*count*/, const CopyParameters* copy) {
  return add_node(node, graph, [&] { return copy_work(out(copy)); });
}

CUDA_API Error cudaGraphAddMemcpyNode1D(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                        std::size_t /*count*/, void* target, const void* source, std::size_t bytes,
                                        Direction direction) {
  return add_node(node, graph, [&] { return copy_work(target, source, bytes, direction); });
}

CUDA_API Error cudaGraphAddMemsetNode(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                      std::size_t /*count*/, const FillNode* fill) {
  return add_node(node, graph, [&] { return out(fill).work(); });
}

CUDA_API Error cudaGraphAddHostNode(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                    std::size_t /*count*/, const HostNode* host) {
  return add_node(node, graph, [&] { return [call = out(host)] { call.function(call.data); }; });
}

CUDA_API Error cudaGraphAddEventRecordNode(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                           std::size_t /*count*/, Event* event) {
  return add_node(node, graph, [&] { return record_work(event); });
}

CUDA_API Error cudaGraphAddChildGraphNode(NodeHandle* node, Graph* graph, const NodeHandle* /*dependencies*/,
                                          std::size_t /*count*/, Graph* child) {
  return add_node(node, graph, [&] { return [copy = handles<Graph>().at(child)] { copy.run(); }; });
}

CUDA_API Error cudaGraphAddEmptyNode(NodeHandle* node, Graph* graph) {
  return add_node(node, graph, [] { return [] {}; });
}

CUDA_API Error cudaGraphExecKernelNodeSetParams(Graph* executable, NodeHandle node, const KernelNode* kernel) {
  return api([&] {
    std::vector<Graph::Node>& nodes = handles<Graph>().at(executable).nodes;
    const auto found = std::ranges::find(nodes, node, &Graph::Node::id);
    require(found != nodes.end());
    found->work = out(kernel).work();
  });
}

}  // namespace warpsim::runtime
