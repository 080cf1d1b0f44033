// Turning an instruction into a function that carries it out.
#pragma once

#include "warp.h"

#include <functional>

namespace sm_90 {

/// Acts for the lanes of a mask, which is never empty.
using Action = std::function<void(Warp &, Mask)>;

/// Each returns nothing for an opcode of another family. An opcode of the
/// uniform datapath has by now become that of its twin.
Action decodeInteger(Instruction &in);
Action decodeBitwise(Instruction &in);
Action decodeFloat(Instruction &in);
Action decodeHalf(Instruction &in);
Action decodeConversion(Instruction &in);
Action decodeAccess(Instruction &in);
Action decodeCrossLane(Instruction &in);
Action decodeControl(Instruction &in);

template <class F, class... T> auto each(F f, const Lanes<T> &...sources) {
  Lanes<decltype(f(sources[0]...))> results;
  for (int lane = 0; lane < WarpSize; ++lane)
    results[lane] = f(sources[lane]...);
  return results;
}

/// Takes a destination and a source of each type from the operands.
template <class... Sources, class F> Action lanewise(Instruction &in, F f) {
  Operand to = in.next();
  return [&]<size_t... I>(std::index_sequence<I...>) -> Action {
    std::array from{(void(I), in.next())...};
    return [=](Warp &warp, Mask mask) {
      warp.write(to, each(f, warp.read<Sources>(from[I])...), mask);
    };
  }(std::index_sequence_for<Sources...>());
}

/// How a comparison's result is combined with a further predicate.
struct Combination {
  explicit Combination(Instruction &in)
      : kind(in.requireOneOf({"AND", "OR", "XOR"})) {}
  bool operator()(bool a, bool b) const {
    return kind == 0 ? a & b : kind == 1 ? a | b : a ^ b;
  }
  int kind;
};

/// A comparison, as a bit for each of less, equal, greater and unordered.
struct Relation {
  explicit Relation(Instruction &in)
      : accepted(in.requireOneOf({"F", "LT", "EQ", "LE", "GT", "NE", "GE",
                                  "NUM", "NAN", "LTU", "EQU", "LEU", "GTU",
                                  "NEU", "GEU", "T"})) {}
  template <class T> bool operator()(T a, T b) const {
    return accepted & (a < b ? 1 : a == b ? 2 : a > b ? 4 : 8);
  }
  int accepted;
};

/// Takes the modifier RM, RP or RZ, and runs the action in that rounding mode.
Action rounded(Instruction &in, Action action);

/// Zero for a subnormal number, if `enabled`.
inline f32 flushed(f32 value, bool enabled = true) {
  u32 bits = std::bit_cast<u32>(value);
  bool flush = enabled && !(bits & 0x7f800000);
  return std::bit_cast<f32>(flush ? bits & 0x80000000 : bits);
}

/// Of an 8 x 8 matrix of 16-bit elements, of which four lanes hold a row.
Lanes<u32> transposed(const Lanes<u32> &matrix);

/// The 16-bit formats, which are IEEE's half or, if `brain`, bfloat16.
f32 fromHalf(u16 bits, bool brain);
u16 toHalf(f64 value, bool brain);

} // namespace sm_90
