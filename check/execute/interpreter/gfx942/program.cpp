#include "program.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>
#include <utility>

namespace gfx942 {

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
  Meter::Wave metered;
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
    ++profile.steps[index].executions;
    profile.steps[index].useful += wave.exec() != 0;
    profile.counts.activeLanes += std::popcount(wave.exec());
    try {
      step.action(wave);
    } catch (const Fault &fault) {
      throw Fault(fault.what() + (": " + step.text));
    }
    if (auto &meter = wave.device.meter)
      meter->issue(runner.metered, step.timing, wave.jump.has_value());
    if (auto target = std::exchange(wave.jump, std::nullopt))
      runner.next = stepAt(*target);
    if (step.isBarrier)
      return;
  }
}

void Program::runGroup(const Dispatch &dispatch, const Start &start,
                       Triple group, Device &device, Profile &profile) const {
  std::vector<u32> scalars(start.userScalars.begin(), start.userScalars.end());
  for (int axis = 0; axis < 3; ++axis)
    if (start.groupIds[axis])
      scalars.push_back(group[axis]);
  device.lds.assign(dispatch.sharedBytes, dispatch.fill);
  std::deque<Runner> runners;
  u32 threads = dispatch.block[0] * dispatch.block[1] * dispatch.block[2];
  for (u32 thread = 0; thread < threads; thread += WaveSize)
    runners.emplace_back(dispatch, scalars, device, thread,
                         stepAt(start.entry));
  profile.counts.waves += runners.size();

  auto isRunning = [](const Runner &runner) { return !runner.wave.done; };
  while (std::ranges::any_of(runners, isRunning)) {
    u64 lastArrival = 0;
    for (Runner &runner : runners) {
      runToBarrier(runner, profile);
      lastArrival = std::max(lastArrival, runner.metered.clock.now);
    }
    for (Runner &runner : runners)
      if (isRunning(runner))
        runner.metered.clock.now = lastArrival;
  }
  if (device.meter) {
    for (Runner &runner : runners)
      device.meter->endWave(runner.metered);
    device.meter->endGroup();
  }
}

Profile Program::run(const Dispatch &dispatch, const Start &start,
                     Device &device) const {
  Profile profile;
  for (const Step &step : steps)
    profile.steps.push_back(
        {Slice<char>::of(step.text), step.timing.unit != Unit::None});
  try {
    for (Triple group : dispatch.groups)
      runGroup(dispatch, start, group, device, profile);
  } catch (const Fault &fault) {
    profile.fault = fault.what();
  }
  Counts &counts = profile.counts;
  for (size_t i = 0; i < steps.size(); ++i) {
    Unit unit = steps[i].timing.unit;
    u64 executions = profile.steps[i].executions;
    counts.instructions += executions * (unit != Unit::None);
    counts.vectorAlu += executions * (unit == Unit::VectorAlu);
    counts.scratchAccesses += executions * (unit == Unit::Scratch);
  }
  counts.sharedWritten = device.ldsWritten.count() * LdsGranule;
  counts.races = device.memory.races;
  counts.misaligned = device.misaligned;
  counts.zeroDivisors = device.zeroDivisors;
  return profile;
}

/// Null if the listing cannot be read. The program is never freed.
extern "C" const Program *gepsink_decode_gfx942(Slice<char> listing) try {
  std::istringstream stream(std::string(listing.data, listing.size));
  return new Program(parseListing(stream));
} catch (const std::exception &) {
  return nullptr;
}

extern "C" void gepsink_run_gfx942(const Program *program,
                                   const Dispatch *dispatch, const Start *start,
                                   Receiver<Traffic> receive, void *context) {
  Device device{Memory(*dispatch), start->imageAddress};
  if (start->missLatency)
    device.meter.emplace(start->missLatency);
  Profile profile = program->run(*dispatch, *start, device);
  std::vector<WrittenLine> written = device.memory.written();
  Report<Traffic> report{Slice<char>::of(profile.fault), profile.counts,
                         Slice<StepProfile>::of(profile.steps),
                         Slice<WrittenLine>::of(written),
                         device.meter ? device.meter->traffic : Traffic()};
  receive(context, &report);
}

} // namespace gfx942
