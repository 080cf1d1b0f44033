#include "meter.h"

#include <algorithm>
#include <span>

namespace gfx942 {

namespace {

constexpr int ScalarLatency = 48, LdsLatency = 52, L1Latency = 120,
              L2Latency = 213;
constexpr int JumpCycles = 16, StartCycles = 160;
/// L1 looks at 16 lanes a cycle if they coalesce, and otherwise at 4.
constexpr size_t CoalescedCycles = 4, ScatteredCycles = 16;
constexpr size_t LinesOfWave = 16;
constexpr int Banks = 32, WaveLanes = 64, WordSize = 4, HalfLine = 64;

std::vector<u64> distinctBlocks(std::span<const Touch> touches, int size) {
  std::vector<u64> blocks;
  for (const Touch &touch : touches)
    if (blocks.empty() || blocks.back() != touch.address / size)
      blocks.push_back(touch.address / size);
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  return blocks;
}

int wordsOfLane(std::span<const Touch> touches) {
  return std::ranges::count(touches, touches[0].lane, &Touch::lane);
}

/// A bank gives one word a cycle, to any number of lanes.
int bankCycles(std::span<const Touch> touches) {
  int words[Banks] = {};
  for (u64 word : distinctBlocks(touches, WordSize))
    ++words[word % Banks];
  return std::ranges::max(words);
}

} // namespace

void Meter::issue(Wave &wave, const Timing &timing, bool jumped) {
  if (timing.unit == Unit::VectorAlu || timing.unit == Unit::Matrix)
    traffic.aluCycles += timing.issueCycles;
  if (timing.unit == Unit::Scalar)
    traffic.scalarCycles += timing.issueCycles;
  int latency = timing.unit == Unit::ScalarMemory ? ScalarLatency : 0;
  if (!touches.empty())
    latency = touches[0].space == Touch::Lds       ? accessLds()
              : touches[0].space == Touch::Scratch ? accessScratch()
                                                   : accessGlobal(wave);
  touches.clear();
  wave.clock.now += jumped * JumpCycles;
  wave.clock.issue(timing, latency);
}

/// Lanes are served in phases that ask for as many words as there are banks.
int Meter::accessLds() {
  int words = wordsOfLane(touches), cycles = 0;
  int phaseLanes = Banks / std::bit_ceil(unsigned(words));
  for (auto first = touches.begin(); first != touches.end();) {
    auto last = std::find_if(first, touches.end(), [&](const Touch &touch) {
      return touch.lane / phaseLanes != first->lane / phaseLanes;
    });
    cycles += bankCycles({first, last});
    first = last;
  }
  traffic.ldsCycles += cycles;
  return LdsLatency + cycles;
}

/// The lanes' words are interleaved, so they coalesce. L1 is too small to keep
/// the spills of a compute unit's waves, and L2 is taken to be large enough.
int Meter::accessScratch() {
  int words = wordsOfLane(touches);
  traffic.l1Cycles += words * CoalescedCycles;
  traffic.coalescedL1Cycles += words * CoalescedCycles;
  traffic.scratchBytes += words * WaveLanes * WordSize;
  return L2Latency;
}

/// Every four lanes must lie within four words, and ask for one word at most.
bool Meter::coalesces() const {
  const Touch *first = &touches[0];
  for (const Touch &touch : touches) {
    if (touch.lane / 4 != first->lane / 4)
      first = &touch;
    if (std::abs(i64(touch.address - first->address)) >= 4 * WordSize)
      return false;
  }
  return wordsOfLane(touches) == 1;
}

int Meter::accessGlobal(Wave &wave) {
  for (const Touch &touch : touches) {
    Line &line = ofGroup[touch.address / LineSize];
    (touch.writes ? line.written : line.read) |=
        std::bitset<LineSize>(lowBits(touch.size)) << touch.address % LineSize;
  }
  auto lines = distinctBlocks(touches, LineSize);
  size_t cycles =
      std::max(coalesces() ? CoalescedCycles : ScatteredCycles, lines.size());
  traffic.l1Cycles += cycles;
  traffic.coalescedL1Cycles +=
      wordsOfLane(touches) == 1 ? CoalescedCycles : ScatteredCycles;
  if (touches.back().writes) // through L1
    return L2Latency + cycles - CoalescedCycles;
  int latency = 0;
  for (u64 line : lines)
    latency = std::max(latency, readLine(wave, line));
  return latency + cycles - CoalescedCycles;
}

int Meter::readLine(Wave &wave, u64 line) {
  bool hits = std::erase(wave.cached, line);
  wave.cached.push_front(line);
  if (wave.cached.size() > LinesOfWave)
    wave.cached.pop_back();

  // Waves run side by side on a GPU, so one may wait for what another asked
  // for.
  u64 now = wave.clock.now;
  auto &arrival = ofGroup[line].arrival;
  arrival = std::min(arrival.value_or(-1), now + missLatency);
  return std::max<i64>(hits ? L1Latency : L2Latency, *arrival - now);
}

/// A wave keeps its place until its stores are done.
void Meter::endWave(Wave &wave) {
  traffic.loneCycles += StartCycles + wave.clock.end();
}

void Meter::endGroup() {
  Footprint &footprint = footprints.emplace_back();
  traffic.footprints = Slice<Footprint>::of(footprints);
  for (const auto &[address, line] : ofGroup) {
    Line &earlier = ofEarlierGroups[address];
    footprint.bytes += line.read.count() + line.written.count();
    footprint.newBytes += (line.read & ~earlier.read).count() +
                          (line.written & ~earlier.written).count();
    footprint.lineBytes += LineSize * line.read.any() +
                           HalfLine * (line.written << HalfLine).any() +
                           HalfLine * (line.written >> HalfLine).any();
    earlier.read |= line.read;
    earlier.written |= line.written;
  }
  ofGroup.clear();
}

} // namespace gfx942
