// Arithmetic in single and double precision.
#include "decode.h"

#include <cfenv>
#include <cmath>

namespace sm_90 {

Action rounded(Instruction &in, Action action) {
  constexpr int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  int mode = modes[in.takeOneOf({"RN", "RM", "RP", "RZ"}, 0)];
  if (mode == FE_TONEAREST)
    return action;
  return [=](Warp &warp, Mask mask) {
    std::fesetround(mode);
    action(warp, mask);
    std::fesetround(FE_TONEAREST);
  };
}

namespace {

/// Applies the modifiers FTZ and SAT, and the rounding mode, around `f`.
template <class... Sources, class F> Action single(Instruction &in, F f) {
  bool flush = in.take("FTZ"), saturates = in.take("SAT");
  return rounded(
      in, lanewise<Sources...>(in, [=](Sources... sources) {
        f32 result = flushed(f(flushed(sources, flush)...), flush);
        return !saturates ? result : result > 0 ? std::min(result, 1.f) : 0;
      }));
}

Action multiply(Instruction &in) {
  int power = in.takeOneOf({"D8", "D4", "D2", "", "M2", "M4", "M8"}, 3) - 3;
  f32 scale = std::ldexp(1.f, power);
  return single<f32, f32>(in, [=](f32 a, f32 b) { return a * scale * b; });
}

/// Whether the minimum or maximum is a: NaNs lose, and -0 is less than 0.
template <class T> bool prefers(T a, T b, bool least) {
  if (a != a || b != b)
    return a == a;
  return (a == b ? std::signbit(a) : a < b) == least;
}

Action extreme(Instruction &in) {
  bool flush = in.take("FTZ"), keepsNan = in.take("NAN");
  return lanewise<f32, f32, bool>(in, [=](f32 a, f32 b, bool least) {
    if (keepsNan && (a != a || b != b))
      return a + b;
    return flushed(prefers(a, b, least) ? a : b, flush);
  });
}

/// `first` and `second` give the two predicates, before they are combined.
template <class T, class F, class G>
Action setPredicates(Instruction &in, F first, G second) {
  Combination combine(in);
  std::array to{in.next(), in.next()};
  Operand a = in.next(), b = in.next(), further = in.next();
  return [=](Warp &warp, Mask mask) {
    Lanes<T> x = warp.read<T>(a), y = warp.read<T>(b);
    Lanes<bool> others = warp.read<bool>(further);
    warp.write(to[0], each(combine, each(first, x, y), others), mask);
    if (to[1].index != TruePredicate)
      warp.write(to[1], each(combine, each(second, x, y), others), mask);
  };
}

auto singleRelation(Instruction &in) {
  return [holds = Relation(in), flush = in.take("FTZ")](f32 a, f32 b) {
    return holds(flushed(a, flush), flushed(b, flush));
  };
}

Action compareDoubles(Instruction &in) {
  if (int least = in.takeOneOf({"MAX", "MIN"}, -1); least >= 0)
    return setPredicates<f64>(
        in, [=](f64 a, f64 b) { return prefers(a, b, least); },
        [](f64 a, f64 b) { return a != a && b != b; });
  Relation holds(in);
  return setPredicates<f64>(in, holds, std::not_fn(holds));
}

Action compareToNumber(Instruction &in) {
  in.requireOneOf({"BF"});
  return lanewise<f32, f32, bool>(
      in,
      [holds = singleRelation(in),
       combine = Combination(in)](f32 a, f32 b, bool other) -> f32 {
        return combine(holds(a, b), other);
      });
}

/// It also selects the halves of doubles, so a NaN keeps its bits.
Action select(Instruction &in) {
  Operand to = in.next(), a = in.next(), b = in.next(), first = in.next();
  return [=](Warp &warp, Mask mask) {
    auto choose = [](u32 x, u32 y, bool isFirst) { return isFirst ? x : y; };
    auto x = std::bit_cast<Lanes<u32>>(warp.read<f32>(a));
    auto y = std::bit_cast<Lanes<u32>>(warp.read<f32>(b));
    warp.write(to, each(choose, x, y, warp.read<bool>(first)), mask);
  };
}

/// Whether a / b is too near the ends of the range for the short sequence.
bool needsCarefulDivision(f32 a, f32 b) {
  auto exponent = [](f32 x) {
    return int(std::bit_cast<u32>(x) >> 23 & 255) - 127;
  };
  int top = exponent(a), bottom = exponent(b);
  return top <= -103 || top >= 128 || bottom <= -126 || bottom >= 125 ||
         top - bottom <= -125 || top - bottom >= 127;
}

/// Correctly rounded, where the GPU is an ulp or two off. The sequences that
/// refine these results allow for that, so quotients are the same.
Action special(Instruction &in) {
  if (int root = in.takeOneOf({"RCP64H", "RSQ64H"}, -1); root >= 0)
    return lanewise<f32>(in, [=](f32 highWord) -> u32 {
      auto normal = [](f64 x) { return std::abs(x) < 0x1p-1022 ? x * 0 : x; };
      f64 x = normal(fromBits<f64>(u64(std::bit_cast<u32>(highWord)) << 32));
      return toBits(normal(1 / (root ? std::sqrt(x) : x))) >> 32;
    });
  constexpr f64 turn = 2 * M_PI;
  constexpr f64 (*functions[])(f64) = {[](f64 x) { return 1 / x; },
                                       [](f64 x) { return 1 / std::sqrt(x); },
                                       [](f64 x) { return std::sqrt(x); },
                                       [](f64 x) { return std::exp2(x); },
                                       [](f64 x) { return std::log2(x); },
                                       [](f64 x) { return std::sin(turn * x); },
                                       [](f64 x) { return std::cos(turn * x); },
                                       [](f64 x) { return std::tanh(x); }};
  auto function = functions[in.requireOneOf(
      {"RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS", "TANH"})];
  return lanewise<f32>(in,
                       [=](f32 x) { return flushed(function(flushed(x))); });
}

} // namespace

Action decodeFloat(Instruction &in) {
  const std::string &opcode = in.opcode;
  auto fused = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
  if (opcode == "FADD")
    return single<f32, f32>(in, std::plus());
  if (opcode == "FMUL")
    return multiply(in);
  if (opcode == "FFMA")
    return single<f32, f32, f32>(in, fused);
  if (opcode == "DADD")
    return rounded(in, lanewise<f64, f64>(in, std::plus()));
  if (opcode == "DMUL")
    return rounded(in, lanewise<f64, f64>(in, std::multiplies()));
  if (opcode == "DFMA")
    return rounded(in, lanewise<f64, f64, f64>(in, fused));
  if (opcode == "FMNMX")
    return extreme(in);
  if (opcode == "FSETP") {
    auto holds = singleRelation(in);
    return setPredicates<f32>(in, holds, std::not_fn(holds));
  }
  if (opcode == "DSETP")
    return compareDoubles(in);
  if (opcode == "FSET")
    return compareToNumber(in);
  if (opcode == "FSEL")
    return select(in);
  if (opcode == "FCHK")
    return lanewise<f32, f32>(in, needsCarefulDivision);
  if (opcode == "MUFU")
    return special(in);
  return {};
}

} // namespace sm_90
