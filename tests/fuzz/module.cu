// A seed for the readers of compiled code: small, but with every kind of section, symbol and relocation.
#include <cstdio>

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int counter;
__device__ int table[2] = {5, 6};
__device__ int* second = table + 1;
__managed__ int managed = 7;

template <int N>
__global__ void __launch_bounds__(64) mix(int* out, short step) {
  __shared__ int tile[N];
  tile[threadIdx.x % N] = weights[step & 3] + *second;
  __syncthreads();
  out[threadIdx.x] = atomicAdd(&counter, tile[1]);
  if (threadIdx.x == 0) printf("%.0s%.0d", "", managed - 7);
}

template __global__ void mix<8>(int*, short);
