// A decoded kernel, and running blocks of it.
#pragma once

#include "decode.h"
#include "device.h"
#include "timing.h"

namespace sm_90 {

struct Step {
  Instruction instruction;
  Timing timing;
  Action action;
};

/// What a launch asks of the pipes and of memory.
struct Traffic {
  u64 aluCycles, imadCycles, loneCycles; // of a scheduler
  u64 sectors;        // the distinct ones read, plus those written
  u64 accesses;       // instructions, for any memory but constants
  u64 sectorRequests; // high if accesses do not coalesce
};

struct Profile {
  std::vector<StepProfile> steps;
  Counts counts = {};
  Traffic traffic = {};
  std::string fault;
};

class Program {
public:
  explicit Program(const std::vector<Instruction> &instructions);

  /// Faults at once if any instruction is unknown, whether or not it would run.
  Profile run(const Dispatch &dispatch, Device &device) const;

private:
  struct Runner;
  void runBlock(const Dispatch &dispatch, Block &block, Profile &profile) const;
  void runTurn(Runner &runner, Profile &profile) const;
  void sumUp(const Device &device, Profile &profile) const;

  std::vector<Step> steps;
  std::string unknown;
};

} // namespace sm_90
