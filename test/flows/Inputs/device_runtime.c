// Stands in for OpenMP's device run time, which no registry has for LLVM 22. It
// serves only what flang makes of a combined parallel loop.

#include <gpuintrin.h>
#include <stdint.h>

#define INLINE __attribute__((always_inline))

// All threads run the kernel's code.
INLINE int __kmpc_target_init(void *kernel, void *launch) { return -1; }
INLINE void __kmpc_target_deinit(void) {}
INLINE int __kmpc_global_thread_num(void *place) { return __gpu_thread_id_x(); }
INLINE int omp_get_num_threads(void) { return __gpu_num_threads_x(); }

INLINE void __kmpc_parallel_60(void *place, int thread, int condition,
                               int threads, int binding,
                               void (*region)(int *, int *, void *),
                               void *wrapper, void **arguments, int64_t count,
                               int is_strict) {
  int zero = 0;
  region(&thread, &zero, arguments[0]);
}

#define LOOP(SIZE, Index)                                                      \
  INLINE void __kmpc_distribute_for_static_loop_##SIZE(                        \
      void *place, void (*body)(Index, void *), void *shared, Index trips,     \
      Index threads, Index block_chunk, Index thread_chunk, int8_t is_once) {  \
    Index step = threads * __gpu_num_blocks_x();                               \
    Index at = threads * __gpu_block_id_x() + __gpu_thread_id_x();             \
    for (; at < trips; at += step)                                             \
      body(at, shared);                                                        \
  }
LOOP(4u, uint32_t)
LOOP(8u, uint64_t)
