// Arithmetic on pairs of 16-bit floats.
#include "decode.h"

#include <cmath>

namespace sm_90 {

f32 fromHalf(u16 bits, bool brain) {
  return brain ? fromBits<f32>(u32(bits) << 16) : f32(fromBits<f16>(bits));
}

u16 toHalf(f64 value, bool brain) {
  if (!brain)
    return toBits(f16(value));
  u32 bits = toBits(f32(value));
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

namespace {

class Pair {
public:
  Pair(Instruction &in, bool brain)
      : operand(in.nextWithSuffix()), brain(brain) {
    if (operand.kind == Operand::Real)
      in.next(Operand::Real); // one word holds both numbers
    negated = std::exchange(operand.negated, false);
    absolute = std::exchange(operand.absolute, false);
    if (operand.name == "H0_H0" || operand.name == "H1_H1")
      halves[0] = halves[1] = operand.name == "H1_H1";
    else if (!operand.name.empty())
      throw Unsupported();
  }

  Lanes<f64> read(const Warp &warp, int half) const {
    return each(
        [&](u32 bits) -> f64 {
          f32 value = fromHalf(bits >> 16 * halves[half], brain);
          value = absolute ? std::abs(value) : value;
          return negated ? -value : value;
        },
        warp.read<u32>(operand));
  }

private:
  Operand operand;
  bool brain, negated, absolute;
  int halves[2] = {0, 1};
};

/// `compute` gives the bits of one half of the result, in every lane.
template <class F> Action bothHalves(Operand to, F compute) {
  return [=](Warp &warp, Mask mask) {
    auto join = [](u16 low, u16 high) { return u32(high) << 16 | low; };
    warp.write(to, each(join, compute(warp, 0), compute(warp, 1)), mask);
  };
}

Action arithmetic(Instruction &in, bool brain) {
  in.ignore({"MMA"}); // only chooses the pipe
  Operand to = in.next();
  Pair a(in, brain), b(in, brain);
  if (in.opcode == "HADD2" && in.take("F32"))
    return [=](Warp &warp, Mask mask) {
      auto add = [](f64 x, f64 y) -> f32 { return x + y; };
      warp.write(to, each(add, a.read(warp, 0), b.read(warp, 0)), mask);
    };
  bool adds = in.opcode == "HADD2", fused = in.opcode == "HFMA2";
  Pair c = fused ? Pair(in, brain) : b;
  return bothHalves(to, [=](const Warp &warp, int half) {
    auto compute = [&](f64 x, f64 y, f64 z) {
      return toHalf(fused ? x * y + z : adds ? x + y : x * y, brain);
    };
    return each(compute, a.read(warp, half), b.read(warp, half),
                c.read(warp, half));
  });
}

Action extreme(Instruction &in, bool brain) {
  bool keepsNan = in.take("NAN");
  Operand to = in.next();
  Pair a(in, brain), b(in, brain);
  return bothHalves(to, [=, least = in.next()](const Warp &warp, int half) {
    auto choose = [&](f64 x, f64 y, bool isLeast) {
      if (keepsNan && (x != x || y != y))
        return toHalf(x + y, brain);
      return toHalf(isLeast ? std::fmin(x, y) : std::fmax(x, y), brain);
    };
    return each(choose, a.read(warp, half), b.read(warp, half),
                warp.read<bool>(least));
  });
}

auto comparison(Instruction &in, bool brain) {
  Relation holds(in);
  Combination combine(in);
  Pair a(in, brain), b(in, brain);
  return [=, further = in.next()](const Warp &warp, int half) {
    return each(combine, each(holds, a.read(warp, half), b.read(warp, half)),
                warp.read<bool>(further));
  };
}

Action setPredicates(Instruction &in, bool brain) {
  std::array to{in.next(), in.next()};
  return [=, compare = comparison(in, brain)](Warp &warp, Mask mask) {
    std::array results{compare(warp, 0), compare(warp, 1)};
    for (int half = 0; half < 2; ++half)
      warp.write(to[half], results[half], mask);
  };
}

Action setHalves(Instruction &in, bool brain) {
  u16 truth = in.take("BF") ? toHalf(1, brain) : 0xffff;
  Operand to = in.next();
  return bothHalves(
      to, [=, compare = comparison(in, brain)](const Warp &warp, int half) {
        return each([=](bool holds) -> u16 { return holds ? truth : 0; },
                    compare(warp, half));
      });
}

} // namespace

Action decodeHalf(Instruction &in) {
  const std::string &opcode = in.opcode;
  if (opcode == "HADD2" || opcode == "HMUL2" || opcode == "HFMA2")
    return arithmetic(in, in.take("BF16_V2"));
  if (opcode == "HMNMX2")
    return extreme(in, in.take("BF16_V2"));
  if (opcode == "HSETP2")
    return setPredicates(in, in.take("BF16_V2"));
  if (opcode == "HSET2")
    return setHalves(in, in.take("BF16_V2"));
  return {};
}

} // namespace sm_90
