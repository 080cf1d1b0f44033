// Conversions between number types.
#include "decode.h"
#include "device.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace sm_90 {

namespace {

/// Holds every value of every type exactly, so a conversion rounds only once.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

enum Format { F16, BF16, F32, F64 };

Format takeFormat(Instruction &in) {
  return Format(in.takeOneOf({"F16", "BF16", "F32", "F64"}, F32));
}

struct IntegerType {
  explicit IntegerType(Instruction &in) {
    int choice =
        in.takeOneOf({"U8", "S8", "U16", "S16", "U32", "S32", "U64", "S64"}, 5);
    width = 8 << choice / 2;
    isSigned = choice & 1;
  }
  Exact most() const { return lowBits(width - isSigned); }
  Exact least() const { return isSigned ? -most() - 1 : 0; }
  int width;
  bool isSigned;
};

/// A source, which may be a byte or a half of its register.
struct Source {
  explicit Source(Instruction &in) : operand(in.nextWithSuffix()) {
    if (!operand.name.empty())
      in.modifiers.push_back(operand.name);
    shift = 8 * in.takeOneOf({"B0", "B1", "B2", "B3"}, 0) +
            16 * in.takeOneOf({"H0", "H1"}, 0);
  }

  Lanes<Exact> read(const Warp &warp, IntegerType type) const {
    auto value = [&](u64 bits) {
      bits = bits >> shift & lowBits(type.width);
      return type.isSigned ? Exact(signExtend(bits, type.width)) : Exact(bits);
    };
    return type.width == 64 ? each(value, warp.read<u64>(operand))
                            : each(value, warp.read<u32>(operand));
  }

  Lanes<Exact> read(const Warp &warp, Format format, bool flush) const {
    if (format == F64)
      return each([](f64 x) -> Exact { return x; }, warp.read<f64>(operand));
    if (format == F32)
      return each([=](f32 x) -> Exact { return flushed(x, flush); },
                  warp.read<f32>(operand));
    auto value = [&](u32 bits) -> Exact {
      f32 x = fromHalf(bits >> shift, format == BF16);
      x = operand.absolute ? std::abs(x) : x;
      return operand.negated ? -x : x;
    };
    return each(value, warp.rows[operand.index]);
  }

  Operand operand;
  int shift;
};

/// Steps from `bits`, which stand for `near`, to the neighbour of `value` that
/// the mode asks for. A host's conversions in software may ignore the mode.
template <class Bits>
Bits directed(int mode, Exact value, Exact near, Bits bits) {
  if (mode == FE_TONEAREST || value != value || near == value)
    return bits;
  bool wantsLarger = mode == (value > 0 ? FE_UPWARD : FE_DOWNWARD);
  return bits + wantsLarger - (std::abs(near) > std::abs(value));
}

u32 directedHalf(int mode, Exact value, bool brain) {
  u16 bits = toHalf(value, brain);
  return directed(mode, value, fromHalf(bits, brain), bits);
}

void writeFloats(Warp &warp, const Operand &to, Format format,
                 const Lanes<Exact> &values, Mask mask) {
  int mode = std::fegetround();
  auto wide = [=](Exact x) {
    return directed(mode, x, f64(x), toBits(f64(x)));
  };
  auto narrow = [=](Exact x) {
    if (format == F32)
      return directed<u32>(mode, x, f32(x), toBits(f32(x)));
    return directedHalf(mode, x, format == BF16);
  };
  if (format == F64)
    warp.write(to, each(wide, values), mask);
  else
    warp.write(to, each(narrow, values), mask);
}

auto takeIntegerRounding(Instruction &in) {
  constexpr f64 (*functions[])(f64) = {std::nearbyint, std::floor, std::ceil,
                                       std::trunc};
  return functions[in.takeOneOf({"ROUND", "FLOOR", "CEIL", "TRUNC"}, 0)];
}

Action integerToFloat(Instruction &in) {
  // Every integer division starts by converting its divisor, rounded up.
  bool divides = std::ranges::count(in.modifiers, "RP");
  Format format = takeFormat(in);
  IntegerType type(in);
  Operand to = in.next();
  return rounded(in, [=, from = Source(in)](Warp &warp, Mask mask) {
    Lanes<Exact> values = from.read(warp, type);
    if (divides)
      forLanes(mask, [&](int lane) {
        warp.block.device.zeroDivisors += values[lane] == 0;
      });
    writeFloats(warp, to, format, values, mask);
  });
}

Action floatToInteger(Instruction &in) {
  in.ignore({"NTZ"});
  bool flush = in.take("FTZ");
  Format format = takeFormat(in);
  IntegerType type(in);
  auto round = takeIntegerRounding(in);
  u64 ofNan = type.width == 64 || format == F64 ? 1ull << (type.width - 1) : 0;
  Operand to = in.next();
  return [=, from = Source(in)](Warp &warp, Mask mask) {
    auto convert = [&](Exact x) -> u64 {
      if (x != x)
        return ofNan;
      x = std::clamp<Exact>(round(x), type.least(), type.most());
      return x < 0 ? i64(x) : u64(x);
    };
    Lanes<u64> values = each(convert, from.read(warp, format, flush));
    if (type.width == 64)
      warp.write(to, values, mask);
    else
      warp.write(to, each([](u64 x) { return u32(x); }, values), mask);
  };
}

Action floatToFloat(Instruction &in) {
  bool flush = in.take("FTZ");
  Format result = takeFormat(in), format = takeFormat(in);
  Operand to = in.next();
  return rounded(in, [=, from = Source(in)](Warp &warp, Mask mask) {
    writeFloats(warp, to, result, from.read(warp, format, flush), mask);
  });
}

Action roundToWhole(Instruction &in) {
  bool flush = in.take("FTZ");
  Format format = takeFormat(in);
  auto round = takeIntegerRounding(in);
  Operand to = in.next();
  return [=, from = Source(in)](Warp &warp, Mask mask) {
    auto whole = [=](Exact x) -> Exact { return round(x); };
    writeFloats(warp, to, format, each(whole, from.read(warp, format, flush)),
                mask);
  };
}

Action saturate(Instruction &in) {
  IntegerType type(in);
  in.requireOneOf({"S32"});
  in.requireOneOf({"SAT"});
  return lanewise<i32>(in, [=](i32 value) -> i32 {
    return std::clamp<Exact>(value, type.least(), type.most());
  });
}

Action packHalves(Instruction &in) {
  bool brain = in.requireOneOf({"F16", "BF16"});
  in.requireOneOf({"F32"});
  in.requireOneOf({"PACK_AB"});
  int mode = in.take("RZ") ? FE_TOWARDZERO : FE_TONEAREST;
  return lanewise<f32, f32>(in, [=](f32 high, f32 low) {
    return directedHalf(mode, high, brain) << 16 |
           directedHalf(mode, low, brain);
  });
}

} // namespace

Action decodeConversion(Instruction &in) {
  const std::string &opcode = in.opcode;
  if (opcode == "I2F" || opcode == "I2FP")
    return integerToFloat(in);
  if (opcode == "F2I")
    return floatToInteger(in);
  if (opcode == "I2I")
    return saturate(in);
  if (opcode == "F2F")
    return floatToFloat(in);
  if (opcode == "FRND")
    return roundToWhole(in);
  if (opcode == "F2FP")
    return packHalves(in);
  return {};
}

} // namespace sm_90
