// What the blocks of a launch have in common.
#pragma once

#include "memory.h"

#include <array>
#include <bitset>

namespace sm_90 {

constexpr u32 SectorBytes = 32, SharedGranule = 256, MaxSharedBytes = 228 << 10;

constexpr int BankCount = 32;
using ConstantBanks = std::array<Slice<u8>, BankCount>;

struct Device {
  Memory memory;
  const ConstantBanks &banks;

  struct Sector {
    bool read = false, written = false;
    u32 block = 0, warps = 0; // the latest block to read it, and its readers
  };
  std::unordered_map<u64, Sector> sectors;
  u32 blocksStarted = 0;
  std::bitset<MaxSharedBytes / SharedGranule> sharedWritten;
  u64 sectorRequests = 0; // a sector counts for each run of lanes that use it
  u64 localAccesses = 0, zeroDivisors = 0, strayConstants = 0;

  /// Reads past the end of a bank give zero, and are counted.
  u64 constant(int bank, u32 offset, int size);
};

} // namespace sm_90
