// The state of one wavefront, and what it shares with its workgroup.
#pragma once

#include "listing.h"
#include "memory.h"
#include "meter.h"

#include <array>
#include <bitset>
#include <functional>

namespace gfx942 {

constexpr int WaveSize = 64;
constexpr int LdsSize = 65536, LdsGranule = 512;

/// One value a lane, of up to 64 bits.
using Lanes = std::array<u64, WaveSize>;

void forEachLane(u64 mask, auto action) {
  for (; mask; mask &= mask - 1)
    action(std::countr_zero(mask));
}

/// What the waves of one launch share.
struct Device {
  Memory memory;
  u64 imageAddress = 0;
  std::vector<u8> lds;
  std::bitset<LdsSize / LdsGranule> ldsWritten;
  u64 zeroDivisors = 0, misaligned = 0;
  std::optional<Meter> meter; // only if the launch is timed
};

struct Wave {
  Device &device;
  u32 scalars[128];
  alignas(64) u32 vectors[512][WaveSize];
  bool scc = false, done = false;
  std::optional<u64> jump;              // the address of the next instruction
  int sourceIndex = 0, resultIndex = 0; // set by s_set_gpr_idx_on
  std::vector<u8> scratch;              // lane after lane

  u64 pair(int first) const {
    return scalars[first] | u64(scalars[first + 1]) << 32;
  }
  u64 exec() const { return pair(Exec); }
  void setExec(u64 mask) { setScalar({Operand::Scalar, Exec, 2}, mask); }

  u64 scalar(const Operand &operand) const {
    if (operand.kind == Operand::Scalar)
      return operand.count > 1 ? pair(operand.first) : scalars[operand.first];
    return operand.kind == Operand::Scc ? scc : operand.bits;
  }

  void setScalar(const Operand &operand, u64 value) {
    scalars[operand.first] = value;
    if (operand.count > 1)
      scalars[operand.first + 1] = value >> 32;
  }

  void read(const Operand &operand, Lanes &values) const {
    if (operand.kind != Operand::Vector)
      return values.fill(scalar(operand));
    for (int lane = 0; lane < WaveSize; ++lane)
      values[lane] = vectors[operand.first][lane];
    if (operand.count > 1)
      for (int lane = 0; lane < WaveSize; ++lane)
        values[lane] |= u64(vectors[operand.first + 1][lane]) << 32;
  }

  void write(const Operand &operand, const Lanes &values, u64 mask) {
    for (int word = 0; word < operand.count; ++word) {
      u32 *row = vectors[operand.first + word];
      for (u64 lane = 0; lane < WaveSize; ++lane)
        row[lane] = mask >> lane & 1 ? values[lane] >> 32 * word : row[lane];
    }
  }
};

/// What an instruction does. The decoders throw if they do not know it.
using Action = std::function<void(Wave &)>;

Action decodeScalar(const Instruction &instruction);
Action decodeVector(const Instruction &instruction);
Action decodeCrossLane(const Instruction &instruction);
Action decodePacked(const Instruction &instruction);
Action decodeMatrix(const Instruction &instruction);
Action decodeAccess(const Instruction &instruction);

} // namespace gfx942
