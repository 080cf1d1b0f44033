// Instructions that name lanes or move values between them.
#include "wave.h"

namespace gfx942 {

namespace {

/// Each lane reads the lane that `pick` names; inactive lanes give 0.
Action gather(Operand result, Operand data, auto pick) {
  return [=](Wave &wave) {
    Lanes values = {};
    u64 exec = wave.exec();
    forEachLane(exec, [&](int lane) {
      int source = pick(wave, lane);
      values[lane] = exec >> source & 1 ? wave.vectors[data.first][source] : 0;
    });
    wave.write(result, values, exec);
  };
}

int swizzle(u16 pattern, int lane) {
  if (pattern & 0x8000)
    return (lane & ~3) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) |
         ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

} // namespace

Action decodeCrossLane(const Instruction &instruction) {
  const std::string &verb = instruction.words.at(1);
  std::vector<Operand> operands = instruction.operands;
  operands.resize(3);
  Operand result = operands[0], first = operands[1].as({}),
          second = operands[2].as({});
  u16 offset = instruction.encoding[0];

  if (verb == "readlane")
    return [=](Wave &wave) {
      wave.setScalar(result,
                     wave.vectors[first.first][wave.scalar(second) % WaveSize]);
    };
  if (verb == "readfirstlane")
    return [=](Wave &wave) {
      wave.setScalar(
          result,
          wave.vectors[first.first][std::countr_zero(wave.exec()) % WaveSize]);
    };
  if (verb == "writelane")
    return [=](Wave &wave) {
      wave.vectors[result.first][wave.scalar(second) % WaveSize] =
          wave.scalar(first);
    };
  if (verb == "mbcnt")
    return [=, shift = instruction.named("_hi_") ? 32 : 0](Wave &wave) {
      Lanes masks, counts;
      wave.read(first, masks);
      wave.read(second, counts);
      for (int lane = 0; lane < WaveSize; ++lane)
        counts[lane] +=
            std::popcount<u32>(masks[lane] & lowBits(lane) >> shift);
      wave.write(result, counts, wave.exec());
    };
  if (verb == "swizzle")
    return gather(result, first, [=](const Wave &, int lane) {
      return swizzle(offset, lane);
    });
  if (verb == "bpermute")
    return gather(result, second, [=](const Wave &wave, int lane) {
      return (wave.vectors[first.first][lane] + offset) / 4 % WaveSize;
    });
  // Of the lanes that send to the same one, the highest wins.
  if (verb == "permute")
    return [=](Wave &wave) {
      Lanes values = {};
      forEachLane(wave.exec(), [&](int lane) {
        values[(wave.vectors[first.first][lane] + offset) / 4 % WaveSize] =
            wave.vectors[second.first][lane];
      });
      wave.write(result, values, wave.exec());
    };
  throw Unsupported();
}

} // namespace gfx942
