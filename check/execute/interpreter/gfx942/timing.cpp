#include "timing.h"

#include <algorithm>
#include <set>

namespace gfx942 {

namespace {

/// A SIMD of 16 lanes takes four cycles for one pass over a wave.
constexpr int PassCycles = 4;
/// The largest counts that s_waitcnt can encode mean "do not wait".
constexpr size_t AnyVmcnt = 63, AnyLgkmcnt = 15;

/// Follows LLVM's SIDPGFX942FullSpeedModel, as `llvm-mca -instruction-tables`
/// shows it, except that a float conversion takes one pass.
int vectorPasses(const Instruction &instruction) {
  static const std::set<std::string> transcendental = {
      "exp", "log", "rcp", "rsq", "sqrt", "sin", "cos"};
  return transcendental.contains(instruction.words.at(1)) ? 4 : 1;
}

int matrixPasses(const Instruction &instruction) {
  return (instruction.named("32x32") ? 8 : 4) *
         (instruction.words.back() == "f32" ? 2 : 1);
}

int dwordsMoved(const Instruction &instruction) {
  const std::string &name = instruction.name;
  if (name.contains("dwordx"))
    return name.back() - '0';
  int each = name.ends_with("128")                          ? 4
             : name.ends_with("96")                         ? 3
             : name.ends_with("64") || name.ends_with("x2") ? 2
                                                            : 1;
  return name.contains("read2") || name.contains("write2") ? 2 * each : each;
}

} // namespace

Timing::Timing(const Instruction &instruction) {
  const std::string &family = instruction.words[0];
  int passes = 1;
  if (instruction.name == "s_waitcnt") {
    u32 encoding = instruction.encoding[0];
    waitsFor = {(encoding & 15) | (encoding >> 14 & 3) << 4,
                encoding >> 8 & 15};
    passes = 0;
  } else if (instruction.name == "s_nop") {
    passes = instruction.operands.at(0).bits + 1;
  } else if (family == "s") {
    unit = instruction.named("load") ? Unit::ScalarMemory : Unit::Scalar;
  } else if (instruction.named("v_mfma")) {
    unit = Unit::Matrix;
    passes = matrixPasses(instruction);
  } else if (family == "v") {
    unit = Unit::VectorAlu;
    passes = vectorPasses(instruction);
  } else {
    unit = family == "ds"        ? Unit::Lds
           : family == "scratch" ? Unit::Scratch
                                 : Unit::VectorMemory;
    passes = dwordsMoved(instruction);
  }
  issueCycles = passes * PassCycles;
}

void Clock::issue(const Timing &timing, int latency) {
  now += timing.issueCycles;
  if (timing.waitsFor) {
    auto [vectorMemory, others] = *timing.waitsFor;
    if (vectorMemory != AnyVmcnt)
      waitUntilLeft(vmcnt, vectorMemory);
    if (others != AnyLgkmcnt)
      waitUntilLeft(lgkmcnt, others);
  } else if (timing.unit == Unit::VectorMemory ||
             timing.unit == Unit::Scratch) {
    enqueue(vmcnt, latency);
  } else if (timing.unit == Unit::Lds || timing.unit == Unit::ScalarMemory) {
    enqueue(lgkmcnt, latency);
  }
}

u64 Clock::end() const {
  return std::max(now, vmcnt.empty() ? 0 : vmcnt.back());
}

void Clock::enqueue(Queue &queue, int latency) {
  queue.push_back(std::max(queue.empty() ? 0 : queue.back(), now + latency));
}

void Clock::waitUntilLeft(Queue &queue, size_t left) {
  for (; queue.size() > left; queue.pop_front())
    now = std::max(now, queue.front());
}

} // namespace gfx942
