// CUB's device-wide scans and reductions, as a program instantiates them.

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

template <typename T>
void scan_and_reduce(void *scratch, size_t &bytes, const T *in, T *out,
                     int count) {
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count);
  cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
}

template void scan_and_reduce(void *, size_t &, const int *, int *, int);
template void scan_and_reduce(void *, size_t &, const float *, float *, int);
template void scan_and_reduce(void *, size_t &, const double *, double *, int);
