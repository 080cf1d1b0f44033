// A decoded kernel, and the loop that runs its workgroups.
#pragma once

#include "timing.h"
#include "wave.h"

namespace gfx942 {

struct Step {
  std::string text;
  Action action;
  Timing timing;
  bool isBarrier;
};

/// What a launch needs on this processor alone.
struct Start {
  u64 imageAddress, entry;
  /// The first scalar registers. The ids that the kernel asks for follow them.
  Slice<u32> userScalars;
  std::array<bool, 3> groupIds;
  u32 missLatency; // of a line that is new to a workgroup; 0 if not timed
};

struct Profile {
  std::vector<StepProfile> steps;
  Counts counts = {};
  std::string fault;
};

class Program {
public:
  explicit Program(const std::vector<Instruction> &instructions);

  Profile run(const Dispatch &dispatch, const Start &start,
              Device &device) const;

private:
  struct Runner;

  void runGroup(const Dispatch &dispatch, const Start &start, Triple group,
                Device &device, Profile &profile) const;
  void runToBarrier(Runner &runner, Profile &profile) const;
  size_t stepAt(u64 address) const;

  std::vector<Step> steps;
  std::unordered_map<u64, size_t> byAddress;
};

} // namespace gfx942
