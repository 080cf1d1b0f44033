// What instructions act on.
#pragma once

#include "interface.h"
#include "listing.h"
#include "paths.h"

#include <array>
#include <utility>
#include <vector>

namespace sm_90 {

constexpr int WarpSize = 32;
/// Generic addresses with these high words are in shared and local memory.
constexpr u32 SharedWindow = 0x7f000, LocalWindow = 0x7e000;

template <class T> using Lanes = std::array<T, WarpSize>;

struct Device;

struct Block {
  Device &device;
  Triple shape, index;
  std::vector<u8> shared;
  /// The threads that came to a reducing barrier, and those that voted for it.
  struct Votes {
    u32 cast = 0, inFavour = 0;
  } pendingVotes, votes;
};

struct Warp {
  Block &block;
  u32 number; // in the block
  Paths paths;
  u32 stackBytes;
  std::vector<u8> stacks = std::vector<u8>(WarpSize * stackBytes);
  /// A uniform register is a row with the same value in every lane.
  alignas(64) Lanes<u32> rows[RowCount] = {};
  Mask predicates[PredicateCount] = {0, 0, 0, 0, 0, 0, 0, ~0u};
  int barrierReduction = 0; // the kind of its latest BAR.RED
  bool missed = false;      // its latest access had a sector that was new to it

  /// T is bool for a predicate, and has 8 bytes for a pair of registers.
  template <class T> Lanes<T> read(const Operand &operand) const;
  /// A uniform register takes the value of the first lane in `mask`.
  template <class T>
  void write(const Operand &operand, const Lanes<T> &values, Mask mask);

  Mask test(const Operand &predicate) const {
    return predicates[predicate.index] ^ -Mask(predicate.inverted);
  }
  void set(const Operand &predicate, Mask values, Mask mask);
  /// The register `offset` after the operand's. RZ is followed by itself.
  static Operand after(const Operand &operand, int offset) {
    return {.index = operand.index + (operand.index == ZeroRow ? 0 : offset)};
  }
};

/// Calls `visit` with the number of each lane in a mask, in order.
template <class F> void forLanes(Mask mask, F visit) {
  for (; mask; mask &= mask - 1)
    visit(std::countr_zero(mask));
}

} // namespace sm_90
