// How long a wave would take with a SIMD to itself. docs/checking.md states
// the model.
#pragma once

#include "listing.h"

#include <deque>

namespace gfx942 {

enum class Unit {
  None,
  Scalar,
  ScalarMemory,
  VectorAlu,
  Matrix,
  Lds,
  VectorMemory,
  Scratch
};

struct Timing {
  Unit unit = Unit::None; // None for waits and no-ops
  int issueCycles = 0;
  /// s_waitcnt: how many vector memory accesses, and how many others, may be
  /// left.
  std::optional<std::pair<size_t, size_t>> waitsFor;

  explicit Timing(const Instruction &instruction);
};

class Clock {
public:
  u64 now = 0;

  /// `latency` is that of an access.
  void issue(const Timing &timing, int latency);
  /// When all that was issued is complete.
  u64 end() const;

private:
  /// When the outstanding accesses complete, which they do in order.
  using Queue = std::deque<u64>;

  void enqueue(Queue &queue, int latency);
  void waitUntilLeft(Queue &queue, size_t left);

  Queue vmcnt, lgkmcnt;
};

} // namespace gfx942
