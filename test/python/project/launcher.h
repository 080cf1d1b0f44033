// Launchers in the ways of CloverLeaf, AMReX and Kokkos.

#include "launch.h"

extern "C" {
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = 0);
}

#define DEVICE __attribute__((device))
#ifdef __AMDGPU__
#define THREAD __builtin_amdgcn_workitem_id_x()
#elif defined(__NVPTX__)
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#else
#define THREAD 0
#endif

namespace library {
struct View {
  float *data;
  DEVICE float &operator()(unsigned long at) const { return data[at]; }
};

template <int Threads, class Body>
__attribute__((global)) void launch_global(Body body) {
  body(THREAD);
}

template <class Body> void each(Body body) {
  launch_global<256><<<dim3{1}, dim3{256}>>>(body);
}

// It loads more than some bodies do.
struct Indexer {
  const int *table;
  DEVICE int operator()(int thread) const {
    return table[table[table[table[thread]]]];
  }
};

template <class Body> Body wrapped(Body body, Indexer index = {}) {
  each([=] DEVICE(int thread) { body(index(thread)); });
  return body;
}

template <class Body> struct ParallelForOverARangeWithADefaultPolicy {
  Body body;
  DEVICE void operator()(int thread) const { body(thread); }
};

template <class Body> void driven(Body body) {
  each(ParallelForOverARangeWithADefaultPolicy<Body>{body});
}
} // namespace library
