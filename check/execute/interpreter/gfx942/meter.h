// What a launch asks of LDS, the caches and memory. docs/checking.md
// states the model.
#pragma once

#include "interface.h"
#include "timing.h"

#include <bitset>
#include <unordered_map>

namespace gfx942 {

/// Up to four bytes of one lane's access.
struct Touch {
  enum Space { Global, Scratch, Lds } space;
  int lane, size;
  u64 address;
  bool writes;
};

/// The global memory that one workgroup reads, plus that which it writes.
struct Footprint {
  u64 bytes = 0;     // distinct ones
  u64 newBytes = 0;  // those that no earlier workgroup used in the same way
  u64 lineBytes = 0; // in whole lines if read, and in half lines if written
};

struct Traffic {
  u64 aluCycles = 0, scalarCycles = 0, loneCycles = 0; // of a SIMD
  u64 ldsCycles = 0, l1Cycles = 0;                     // of a compute unit
  u64 coalescedL1Cycles = 0; // had all lanes been next to each other
  u64 scratchBytes = 0;
  Slice<Footprint> footprints = {}; // of each workgroup that ended
};

class Meter {
public:
  struct Wave {
    Clock clock;
    std::deque<u64> cached; // its share of L1, with the latest line first
  };

  explicit Meter(int missLatency) : missLatency(missLatency) {}

  void touch(const Touch &touch) { touches.push_back(touch); }
  /// Accounts for an instruction, and the touches since the one before.
  void issue(Wave &wave, const Timing &timing, bool jumped);
  void endWave(Wave &wave);
  void endGroup();

  Traffic traffic;

private:
  struct Line {
    std::bitset<LineSize> read, written;
    std::optional<u64> arrival; // in the cache, for the first wave to read it
  };

  /// Each of these three returns the latency.
  int accessLds();
  int accessScratch();
  int accessGlobal(Wave &wave);
  int readLine(Wave &wave, u64 line);
  bool coalesces() const;

  int missLatency;
  std::vector<Touch> touches;
  std::vector<Footprint> footprints;
  std::unordered_map<u64, Line> ofGroup, ofEarlierGroups;
};

} // namespace gfx942
