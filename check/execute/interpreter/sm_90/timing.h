// What an instruction costs. docs/executor.md states the model.
#pragma once

#include "listing.h"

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
};

Timing timingOf(const Instruction &instruction);

/// The time that a warp would take with a scheduler to itself.
class Clock {
public:
  /// `missed`: an access had a sector that was new to the warp.
  void advance(const Control &control, const Timing &timing, bool missed);

  u64 now = 0;

private:
  u64 released[8] = {}, latestLoad = 0;
};

} // namespace sm_90
