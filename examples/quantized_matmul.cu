// A tiled product of 4-bit weights and 8-bit activations, as in the prompt
// phase of a language model. It is both CUDA and HIP, and needs neither
// installed:
//
//   clang -O3 -S --cuda-device-only -nogpuinc -nogpulib -x hip \
//       --offload-arch=gfx942 quantized_matmul.cu
//   clang -O3 -S --cuda-device-only -nogpuinc -nogpulib -x cuda \
//       --offload-arch=sm_90 --cuda-feature=+ptx80 quantized_matmul.cu
//
// Each thread copies a piece of many rows in every step of the k loop. Stock
// LLVM computes those rows' addresses before the loop and keeps them all live
// across it, beside the accumulators, and so spills.

#include "device.h"

// 32 values, each `scale * (nibble - 8)`. Byte i holds values i and i + 16.
struct WeightBlock {
  float scale;
  int nibbles[4];
};

// 32 values, each `scale * byte`, and their sum.
struct ActivationBlock {
  float scale;
  float sum;
  int bytes[8];
};

constexpr int Lanes = 32;
constexpr int Warps = 4;
constexpr int Threads = Lanes * Warps;
constexpr int TileRows = 32;
constexpr int TileColumns = 128;
constexpr int TileBlocks = 4; // along k
constexpr int ThreadRows = TileRows / Lanes;
constexpr int ThreadColumns = TileColumns / Warps;

static __device__ inline int smaller(int a, int b) { return a < b ? a : b; }

// out[column][row] = dot(weights[row], activations[column]).
//
// Launch with Lanes x Warps threads and one block for each tile of `out`.
// `blocks`, the length of a row, is a multiple of TileBlocks. The strides count
// blocks, except for `outStride`.
extern "C" __global__ MAX_THREADS(Threads) void quantized_matmul(
    const WeightBlock *__restrict__ weights,
    const ActivationBlock *__restrict__ activations, float *__restrict__ out,
    int rows, int columns, int blocks, int weightStride, int activationStride,
    int outStride) {
  // The padding spreads the rows of a tile over the banks of shared memory.
  __shared__ int weightNibbles[TileRows * (TileBlocks * 4 + 1)];
  __shared__ float weightScales[TileRows * (TileBlocks + 1)];
  __shared__ int activationBytes[TileColumns * TileBlocks * 8];
  __shared__ float activationScales[TileColumns * TileBlocks];
  __shared__ float activationSums[TileColumns * TileBlocks];

  const int lane = __gpu_thread_id_x();
  const int warp = __gpu_thread_id_y();
  const int firstRow = __gpu_block_id_x() * TileRows;
  const int firstColumn = __gpu_block_id_y() * TileColumns;

  float sums[ThreadColumns][ThreadRows] = {};

  for (int k = 0; k < blocks; k += TileBlocks) {
    // Rows and columns past the edge repeat the last one, and are not stored.
#pragma unroll
    for (int step = 0; step < TileRows; step += Warps * 2) {
      const int i = step + warp * 2 + lane / 16;
      const int row = smaller(firstRow + i, rows - 1);
      const WeightBlock &block =
          weights[row * weightStride + k + lane % 16 / 4];
      weightNibbles[i * (TileBlocks * 4 + 1) + lane % 16] =
          block.nibbles[lane % 4];
    }
#pragma unroll
    for (int step = 0; step < TileRows; step += Warps * 8) {
      const int i = step + warp * 8 + lane / 4;
      const int row = smaller(firstRow + i, rows - 1);
      const WeightBlock &block = weights[row * weightStride + k + lane % 4];
      weightScales[i * (TileBlocks + 1) + lane % 4] = block.scale;
    }
#pragma unroll
    for (int step = 0; step < TileColumns; step += Warps) {
      const int j = step + warp;
      const int column = smaller(firstColumn + j, columns - 1);
      const ActivationBlock &block =
          activations[column * activationStride + k + lane / 8];
      activationBytes[j * TileBlocks * 8 + lane] = block.bytes[lane % 8];
    }
#pragma unroll
    for (int step = 0; step < TileColumns; step += Warps * 8) {
      const int j = step + warp * 8 + lane / 4;
      const int column = smaller(firstColumn + j, columns - 1);
      const ActivationBlock &block =
          activations[column * activationStride + k + lane % 4];
      activationScales[j * TileBlocks + lane % 4] = block.scale;
      activationSums[j * TileBlocks + lane % 4] = block.sum;
    }
    barrier();

#pragma unroll
    for (int b = 0; b < TileBlocks; ++b) {
#pragma unroll
      for (int c = 0; c < ThreadColumns; ++c) {
        const int j = c * Warps + warp;
        const int *bytes = &activationBytes[j * TileBlocks * 8 + b * 8];
#pragma unroll
        for (int r = 0; r < ThreadRows; ++r) {
          const int i = r * Lanes + lane;
          const int *nibbles = &weightNibbles[i * (TileBlocks * 4 + 1) + b * 4];
          int dot = 0;
#pragma unroll
          for (int word = 0; word < 4; ++word) {
            dot = dot4(nibbles[word] & 0x0f0f0f0f, bytes[word], dot);
            dot = dot4(nibbles[word] >> 4 & 0x0f0f0f0f, bytes[word + 4], dot);
          }
          sums[c][r] += weightScales[i * (TileBlocks + 1) + b] *
                        (activationScales[j * TileBlocks + b] * dot -
                         8 * activationSums[j * TileBlocks + b]);
        }
      }
    }
    barrier();
  }

#pragma unroll
  for (int c = 0; c < ThreadColumns; ++c) {
#pragma unroll
    for (int r = 0; r < ThreadRows; ++r) {
      const int column = firstColumn + c * Warps + warp;
      const int row = firstRow + r * Lanes + lane;
      if (column < columns && row < rows)
        out[column * outStride + row] = sums[c][r];
    }
  }
}
