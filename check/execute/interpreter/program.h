// A decoded kernel, and the loop that runs its workgroups.
#pragma once

#include "timing.h"
#include "wave.h"

struct Step {
  std::string text;
  Action action;
  Timing timing;
  bool isBarrier;
};

struct Dispatch {
  u64 entry = 0, stepLimit = 0; // instructions a wave
  u32 ldsBytes = 0, scratchBytes = 0, block[3] = {};
  u8 fill = 0;
  std::vector<std::vector<u32>> groups; // the initial scalar registers of each
};

struct Profile {
  std::vector<u64> executions; // of each step
  std::vector<u64> useful;     // those in which a lane was active
  u64 waves = 0, activeLanes = 0, cycles = 0;
  std::string fault;
};

class Program {
public:
  explicit Program(const std::vector<Instruction> &instructions);

  Profile run(const Dispatch &dispatch, Device &device) const;

  std::vector<Step> steps;

private:
  struct Runner;

  void runGroup(const Dispatch &dispatch, const std::vector<u32> &scalars,
                Device &device, Profile &profile) const;
  void runToBarrier(Runner &runner, Profile &profile) const;
  size_t stepAt(u64 address) const;

  std::unordered_map<u64, size_t> byAddress;
};
