#include "launcher.h"

using library::View;

template <int Count> DEVICE float gather(View view, int thread) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < Count; ++i)
    sum += view(3 * ((thread & 15ul) ^ (12 + 16 * i)));
  return sum;
}

void advect(View view) {
  // Insert here.
  library::each([=] DEVICE(int i) { view(i) = gather<20>(view, i); }); // 1
  library::wrapped([=] DEVICE(int i) {                                 // 2
    __attribute__((shared)) float tile[512];
    tile[i] = gather<16>(view, i);
    view(i) = tile[i ^ 1];
  });
  library::driven([=] DEVICE(int i) { view(i) = 0; }); // 3
}

template <int Count> void relax(View view) {
  library::wrapped([=] DEVICE(int i) { view(i) += Count; }); // 4
}
template void relax<1>(View);
template void relax<2>(View);

struct Copy {
  View view;
  DEVICE void operator()(int i) const { view(i) = view(i + 64); } // 5
};
struct Divide {
  View view;
  DEVICE void operator()(int i) const { // 6
    float value = view(i);
#pragma unroll
    for (int step = 0; step < 200; ++step)
      value = step / value + 1;
    view(i) = value;
  }
};
void functors(View view) {
  library::driven(Copy{view});
  library::driven(Divide{view});
}
