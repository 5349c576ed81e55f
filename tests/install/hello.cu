#include <cstdio>

__global__ void square(int* out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int* out = nullptr;
  int last = 0;
  cudaMalloc(&out, 32 * sizeof(int));
  square<<<1, 32>>>(out);
  cudaMemcpy(&last, out + 31, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("lane 31 wrote %d\n", last);
}
