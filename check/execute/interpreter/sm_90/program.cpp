#include "program.h"

#include <algorithm>
#include <deque>

namespace sm_90 {

namespace {

/// The ordinary opcode that does what one of the uniform datapath does.
std::string twinOf(const std::string &opcode) {
  const std::pair<std::string, std::string> irregular[] = {{"S2UR", "S2R"},
                                                           {"R2UR", "MOV"},
                                                           {"VOTEU", "VOTE"},
                                                           {"UP2UR", "P2R"},
                                                           {"UR2UP", "R2P"}};
  for (const auto &[uniform, twin] : irregular)
    if (opcode == uniform)
      return twin;
  return opcode.substr(opcode.starts_with('U'));
}

/// Of the driver's constants, src/sm_90/abi.rs fills only a few.
bool isUnfilled(const Operand &operand) {
  constexpr i64 FirstUnfilled = 0x30, Descriptor = 0x208;
  constexpr i64 ConstantsAddress = 0xd0, ParametersAddress = 0x198;
  i64 pair = operand.value & ~7;
  return operand.kind == Operand::Constant && operand.bank == 0 &&
         operand.index == ZeroRow && operand.uniform == ZeroRow &&
         operand.value >= FirstUnfilled && operand.value < Descriptor &&
         pair != ConstantsAddress && pair != ParametersAddress;
}

Action decode(Instruction in) {
  if (std::ranges::any_of(in.operands, isUnfilled))
    throw Unsupported();
  in.opcode = twinOf(in.opcode);
  for (auto family :
       {decodeInteger, decodeBitwise, decodeFloat, decodeHalf, decodeConversion,
        decodeAccess, decodeCrossLane, decodeControl})
    if (Action action = family(in);
        action && in.modifiers.empty() && in.operands.empty())
      return action;
  throw Unsupported();
}

void fillWithJunk(Warp &warp, u8 junk) {
  for (int row = 0; row < RowCount; ++row)
    warp.rows[row].fill(row == ZeroRow ? 0 : junk * 0x01010101u);
  std::ranges::fill(warp.predicates, ~0u);
  std::ranges::fill(warp.stacks, junk);
}

} // namespace

Program::Program(const std::vector<Instruction> &instructions) {
  for (const Instruction &instruction : instructions) {
    Step &step = steps.emplace_back(instruction, timingOf(instruction));
    try {
      step.action = decode(instruction);
    } catch (const Unsupported &) {
      if (unknown.empty())
        unknown = "unsupported: " + instruction.text;
    }
  }
}

struct Program::Runner {
  Warp warp;
  u64 stepsLeft;
  Clock clock;
};

/// Runs a warp until it has ended or waits for its block.
void Program::runTurn(Runner &runner, Profile &profile) const {
  Warp &warp = runner.warp;
  Paths &paths = warp.paths;
  warp.block.device.memory.beginTurn();
  while (paths.active || paths.resume()) {
    size_t index = paths.pc / InstructionBytes;
    if (index >= steps.size())
      throw Fault("jump out of the code");
    if (!runner.stepsLeft--)
      throw Fault("step limit reached");
    const Step &step = steps[index];
    Mask mask = paths.active & warp.test(step.instruction.guard);
    ++profile.steps[index].executions;
    profile.steps[index].useful += mask != 0;
    profile.counts.activeLanes += std::popcount(paths.active);
    paths.pc += InstructionBytes;
    warp.missed = false;
    try {
      if (mask)
        step.action(warp, mask);
    } catch (const Fault &fault) {
      throw Fault(fault.what() + (": " + step.instruction.text));
    }
    runner.clock.advance(step.instruction.control, step.timing, warp.missed);
  }
}

void Program::runBlock(const Dispatch &dispatch, Block &block,
                       Profile &profile) const {
  std::deque<Runner> runners;
  int threads = block.shape[0] * block.shape[1] * block.shape[2];
  for (int first = 0; first < threads; first += WarpSize) {
    Paths paths(lowBits(std::min(threads - first, WarpSize)));
    runners.emplace_back(
        Warp{block, u32(first / WarpSize), paths, dispatch.scratchBytes},
        dispatch.stepLimit);
    if (dispatch.fill)
      fillWithJunk(runners.back().warp, dispatch.fill);
    ++profile.counts.waves;
  }
  for (bool anyLive = true; std::exchange(anyLive, false);) {
    for (Runner &runner : runners) {
      runTurn(runner, profile);
      anyLive |= runner.warp.paths.live != 0;
    }
    block.votes = std::exchange(block.pendingVotes, {});
    for (Runner &runner : runners)
      runner.warp.paths.passBlockBarrier();
  }
  for (const Runner &runner : runners)
    profile.traffic.loneCycles += runner.clock.now;
}

void Program::sumUp(const Device &device, Profile &profile) const {
  Counts &counts = profile.counts;
  Traffic &traffic = profile.traffic;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Timing &timing = steps[i].timing;
    auto executionsIn = [&](auto... units) {
      return profile.steps[i].executions * ((timing.unit == units) || ...);
    };
    using enum Unit;
    counts.instructions += profile.steps[i].executions;
    counts.vectorAlu +=
        executionsIn(IntegerAlu, FloatAlu, Imad, Float, Special);
    traffic.aluCycles += executionsIn(IntegerAlu, FloatAlu) * timing.pipeCycles;
    traffic.imadCycles += executionsIn(Imad) * timing.pipeCycles;
    traffic.accesses += executionsIn(Global, Shared, Local);
  }
  for (const auto &[number, sector] : device.sectors)
    traffic.sectors += sector.read + sector.written;
  traffic.sectorRequests = device.sectorRequests;
  counts.scratchAccesses = device.localAccesses;
  counts.sharedWritten = device.sharedWritten.count() * SharedGranule;
  counts.races = device.memory.races;
  counts.zeroDivisors = device.zeroDivisors;
  counts.strayConstants = device.strayConstants;
}

Profile Program::run(const Dispatch &dispatch, Device &device) const {
  Profile profile;
  // ptxas's subroutines are no work, or a search would seek out slow divisions.
  for (const Step &step : steps) {
    const Instruction &in = step.instruction;
    profile.steps.push_back(
        {Slice<char>::of(in.text), !in.inLibrary && in.opcode != "NOP"});
  }
  try {
    if (!unknown.empty())
      throw Fault(unknown);
    for (Triple index : dispatch.groups) {
      Block block{device, dispatch.block, index,
                  std::vector<u8>(dispatch.sharedBytes, dispatch.fill)};
      ++device.blocksStarted;
      runBlock(dispatch, block, profile);
    }
  } catch (const Fault &fault) {
    profile.fault = fault.what();
  }
  sumUp(device, profile);
  return profile;
}

/// Null if the listing cannot be read. The program is never freed.
extern "C" const Program *gepsink_decode_sm_90(Slice<char> listing) try {
  return new Program(parseListing(std::string(listing.data, listing.size)));
} catch (const std::exception &) {
  return nullptr;
}

extern "C" void gepsink_run_sm_90(const Program *program,
                                  const Dispatch *dispatch,
                                  const ConstantBanks *banks,
                                  Receiver<Traffic> receive, void *context) {
  Device device{Memory(*dispatch), *banks};
  Profile profile = program->run(*dispatch, device);
  std::vector<WrittenLine> written = device.memory.written();
  Report<Traffic> report{Slice<char>::of(profile.fault), profile.counts,
                         Slice<StepProfile>::of(profile.steps),
                         Slice<WrittenLine>::of(written), profile.traffic};
  receive(context, &report);
}

} // namespace sm_90
