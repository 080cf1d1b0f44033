// What an instruction costs. docs/checking.md states the model.
#pragma once

#include "listing.h"

#include <deque>

namespace sm_90 {

enum class Unit {
  IntegerAlu,
  FloatAlu, // comparisons, selects and some conversions, in the same pipe
  Imad,
  Float,
  Special,
  Uniform,
  Constant,
  Global, // generic accesses too
  Shared,
  Local,
  Other
};

struct Timing {
  Unit unit;
  int pipeCycles = 0; // in the ALU or the IMAD pipe
  int latency = 0;    // until its scoreboard is released, if it has one
  /// Its part in asynchronous copies, which are waited for in groups.
  enum { None, Copies, EndsGroup, Waits } role = None;
  size_t groupsLeft = 0; // by a wait
};

Timing timingOf(const Instruction &instruction);

/// The time that a warp would take with a scheduler to itself.
class Clock {
public:
  /// `missed`: an access had a sector that was new to the warp.
  void advance(const Control &control, const Timing &timing, bool missed);

  u64 now = 0;

private:
  u64 released[8] = {}, latestLoad = 0, latestCopy = 0;
  std::deque<u64> groups; // when each is complete
};

} // namespace sm_90
