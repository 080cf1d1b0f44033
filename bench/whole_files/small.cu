// A small file: four kernels that work out coordinates, and no header of its own.

__global__ void transpose(float *out, const float *in, size_t rows,
                          size_t columns) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * columns)
    out[i % columns * rows + i / columns] = in[i];
}

__global__ void laplace(float *out, const float *in, int nx, int ny, int nz) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = i % nx, y = i / nx % ny, z = i / nx / ny;
  auto at = [=](int x, int y, int z) { return in[(z * ny + y) * nx + x]; };
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1)
    out[i] = at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) +
             at(x, y + 1, z) + at(x, y, z - 1) + at(x, y, z + 1) -
             6 * at(x, y, z);
}

__global__ void add_bias(float *out, const float *bias, int plane, int channels,
                         int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x)
    out[i] += bias[i / plane % channels];
}

__global__ void multiply(float *c, const float *a, const float *b, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
