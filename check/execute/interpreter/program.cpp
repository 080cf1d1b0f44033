#include "program.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

namespace {

/// What registers hold before they are written.
constexpr u8 Junk = 0xa5;

Action decode(const Instruction &instruction) {
  static const std::set<std::string> crossLane = {
      "readlane", "readfirstlane", "writelane", "mbcnt",
      "swizzle",  "bpermute",      "permute"};
  const std::string &family = instruction.words.at(0),
                    &verb = instruction.words.at(1);
  for (const auto &[modifier, value] : instruction.modifiers)
    if (modifier.starts_with(
            "src_")) // a register that the parser does not know
      throw Unsupported();
  if (family == "s")
    return decodeScalar(instruction);
  if (crossLane.contains(verb))
    return decodeCrossLane(instruction);
  if (family != "v")
    return decodeAccess(instruction);
  if (verb == "mfma")
    return decodeMatrix(instruction);
  if (verb == "pk" || instruction.named("fma_mix"))
    return decodePacked(instruction);
  return decodeVector(instruction);
}

} // namespace

struct Program::Runner {
  Wave wave;
  Clock clock;
  size_t next;
  u64 stepsLeft;

  Runner(const Dispatch &dispatch, const std::vector<u32> &scalars,
         Device &device, u32 firstThread, size_t entry)
      : wave{device}, next(entry), stepsLeft(dispatch.stepLimit) {
    auto [width, height, depth] = dispatch.block;
    memset(wave.scalars, Junk ^ dispatch.fill, sizeof wave.scalars);
    memset(wave.vectors, Junk ^ dispatch.fill, sizeof wave.vectors);
    std::ranges::copy(scalars, wave.scalars);
    wave.scratch.resize(WaveSize * dispatch.scratchBytes, dispatch.fill);
    wave.setExec(lowBits(width * height * depth - firstThread));
    for (u32 lane = 0, thread = firstThread; lane < WaveSize; ++lane, ++thread)
      wave.vectors[0][lane] = thread % width | thread / width % height << 10 |
                              thread / width / height << 20;
  }
};

Program::Program(const std::vector<Instruction> &instructions) {
  for (const Instruction &instruction : instructions) {
    Action action;
    try {
      action = decode(instruction);
    } catch (
        const std::exception &) { // also a name that is missing from a table
      action = [](Wave &) { throw Unsupported(); };
    }
    byAddress[instruction.address] = steps.size();
    steps.push_back({instruction.text, action, Timing(instruction),
                     instruction.name == "s_barrier"});
  }
}

size_t Program::stepAt(u64 address) const {
  auto found = byAddress.find(address);
  if (found == byAddress.end())
    throw Fault("jump out of the code");
  return found->second;
}

void Program::runToBarrier(Runner &runner, Profile &profile) const {
  Wave &wave = runner.wave;
  wave.device.memory.beginTurn();
  while (!wave.done) {
    if (runner.next == steps.size())
      throw Fault("ran past the end of the code");
    if (runner.stepsLeft-- == 0)
      throw Fault("step limit reached");
    size_t index = runner.next++;
    const Step &step = steps[index];
    ++profile.executions[index];
    profile.useful[index] += wave.exec() != 0;
    profile.activeLanes += std::popcount(wave.exec());
    try {
      step.action(wave);
    } catch (const Fault &fault) {
      throw Fault(fault.what() + (": " + step.text));
    }
    runner.clock.issue(step.timing);
    if (auto target = std::exchange(wave.jump, std::nullopt))
      runner.next = stepAt(*target);
    if (step.isBarrier)
      return;
  }
}

void Program::runGroup(const Dispatch &dispatch,
                       const std::vector<u32> &scalars, Device &device,
                       Profile &profile) const {
  device.lds.assign(dispatch.ldsBytes, dispatch.fill);
  std::deque<Runner> runners;
  u32 threads = dispatch.block[0] * dispatch.block[1] * dispatch.block[2];
  for (u32 thread = 0; thread < threads; thread += WaveSize)
    runners.emplace_back(dispatch, scalars, device, thread,
                         stepAt(dispatch.entry));
  profile.waves += runners.size();

  auto isRunning = [](const Runner &runner) { return !runner.wave.done; };
  while (std::ranges::any_of(runners, isRunning)) {
    u64 lastArrival = 0;
    for (Runner &runner : runners) {
      runToBarrier(runner, profile);
      lastArrival = std::max(lastArrival, runner.clock.now);
    }
    for (Runner &runner : runners)
      if (isRunning(runner))
        runner.clock.now = lastArrival;
  }
  for (const Runner &runner : runners)
    profile.cycles += runner.clock.now;
}

Profile Program::run(const Dispatch &dispatch, Device &device) const {
  Profile profile{std::vector<u64>(steps.size()),
                  std::vector<u64>(steps.size())};
  try {
    for (const auto &scalars : dispatch.groups)
      runGroup(dispatch, scalars, device, profile);
  } catch (const Fault &fault) {
    profile.fault = fault.what();
  }
  return profile;
}
