// Each thread follows a chain of indices, so every load waits for the one before.
__global__ void gather(const unsigned* next, unsigned* out, int steps) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned at = thread;
  for (int step = 0; step < steps; ++step) at = next[at];
  out[thread] = at;
}
