// The vector ALU's floating-point operations. Approximations such as v_rcp_f32
// are as exact as the host makes them, and denormals are never flushed.
#include "lanewise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gfx942 {

namespace {

template <class Integer> Integer truncate(f64 value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value)
             ? 0
             : std::clamp<f64>(value, Limits::min(), Limits::max());
}

/// Unlike fmin and fmax, these order -0 below +0, whichever comes first.
template <class T> T minimum(T a, T b) {
  return a < b || b != b || (a == b && std::signbit(f64(a))) ? a : b;
}
template <class T> T maximum(T a, T b) {
  return a > b || b != b || (a == b && !std::signbit(f64(a))) ? a : b;
}

/// The bit that stands for a value in the mask of v_cmp_class.
template <class T> int classOf(T value) {
  int magnitude = __builtin_isinf(value)      ? 3
                  : __builtin_isnormal(value) ? 2
                                              : value != 0;
  return value != value             ? 1
         : std::signbit(f64(value)) ? 5 - magnitude
                                    : 6 + magnitude;
}

int exponentOf(f64 value) {
  return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

f32 dotHalves(u32 a, u32 b, f32 sum) {
  for (int shift : {0, 16})
    sum += f32(fromBits<f16>(a >> shift)) * f32(fromBits<f16>(b >> shift));
  return sum;
}

/// `Wide` is the type in which the host computes.
template <class T, class Wide>
void addArithmetic(LaneOperations &table, const std::string &type) {
  constexpr f64 Turn = 2 * std::numbers::pi;
  auto fused = [](T a, T b, T c) -> T {
    return std::fma(Wide(a), Wide(b), Wide(c));
  };
  auto reciprocal = [](T a) -> T { return 1 / a; };
  for (const char *name : {"v_fma", "v_fmac", "v_fmaak", "v_fmamk",
                           "v_fma_legacy", "v_mad", "v_mac", "v_div_fmas"})
    table.insert({name + type, fused});
  table.insert({
      {"order" + type, order<T>},
      {"v_cmp_class" + type,
       [](T a, u32 mask) { return mask >> classOf(a) & 1; }},
      {"v_add" + type, [](T a, T b) -> T { return a + b; }},
      {"v_sub" + type, [](T a, T b) -> T { return a - b; }},
      {"v_subrev" + type, [](T a, T b) -> T { return b - a; }},
      {"v_mul" + type, [](T a, T b) -> T { return a * b; }},
      {"v_min" + type, [](T a, T b) { return minimum(a, b); }},
      {"v_max" + type, [](T a, T b) { return maximum(a, b); }},
      {"v_min3" + type,
       [](T a, T b, T c) { return minimum(minimum(a, b), c); }},
      {"v_max3" + type,
       [](T a, T b, T c) { return maximum(maximum(a, b), c); }},
      {"v_med3" + type,
       [](T a, T b, T c) {
         return maximum(minimum(a, b), minimum(maximum(a, b), c));
       }},
      {"v_rcp" + type, reciprocal},
      {"v_rcp_iflag" + type, reciprocal},
      {"v_sqrt" + type, [](T a) -> T { return std::sqrt(Wide(a)); }},
      {"v_rsq" + type, [](T a) -> T { return 1 / std::sqrt(Wide(a)); }},
      {"v_exp" + type, [](T a) -> T { return std::exp2(Wide(a)); }},
      {"v_log" + type, [](T a) -> T { return std::log2(Wide(a)); }},
      {"v_sin" + type, [](T a) -> T { return std::sin(Turn * a); }},
      {"v_cos" + type, [](T a) -> T { return std::cos(Turn * a); }},
      {"v_trunc" + type, [](T a) -> T { return std::trunc(Wide(a)); }},
      {"v_floor" + type, [](T a) -> T { return std::floor(Wide(a)); }},
      {"v_ceil" + type, [](T a) -> T { return std::ceil(Wide(a)); }},
      {"v_rndne" + type, [](T a) -> T { return std::rint(Wide(a)); }},
      {"v_fract" + type, [](T a) -> T { return a - std::floor(Wide(a)); }},
      {"v_ldexp" + type,
       [](T a, std::conditional_t<sizeof(T) == 2, i16, i32> b) -> T {
         return std::ldexp(Wide(a), b);
       }},
      {"v_frexp_mant" + type,
       [](T a) -> T { return std::ldexp(Wide(a), -exponentOf(a)); }},
      {"v_frexp_exp_i32" + type, [](T a) { return exponentOf(a); }},
      // A division ends in v_div_fixup, which sees both operands and simply
      // divides.
      {"v_div_scale" + type, [](T a, T, T) { return a; }},
      {"v_div_fixup" + type,
       [](T, T divisor, T dividend) -> T { return dividend / divisor; }},
  });
}

template <class To, class From>
constexpr auto convert = [](From a) { return To(a); };
template <class To, class From>
constexpr auto toInteger = [](From a) { return truncate<To>(a); };
template <int Byte>
constexpr auto fromByte = [](u32 a) { return f32(u8(a >> 8 * Byte)); };

} // namespace

LaneOperations floatOperations() {
  auto dot = [](u32 a, u32 b, f32 sum) { return dotHalves(a, b, sum); };
  LaneOperations table = {
      {"v_cvt_f16_f32", convert<f16, f32>},
      {"v_cvt_f16_i16", convert<f16, i16>},
      {"v_cvt_f16_u16", convert<f16, u16>},
      {"v_cvt_f32_f16", convert<f32, f16>},
      {"v_cvt_f32_f64", convert<f32, f64>},
      {"v_cvt_f32_i32", convert<f32, i32>},
      {"v_cvt_f32_u32", convert<f32, u32>},
      {"v_cvt_f64_f32", convert<f64, f32>},
      {"v_cvt_f64_i32", convert<f64, i32>},
      {"v_cvt_f64_u32", convert<f64, u32>},
      {"v_cvt_i16_f16", toInteger<i16, f16>},
      {"v_cvt_u16_f16", toInteger<u16, f16>},
      {"v_cvt_i32_f32", toInteger<i32, f32>},
      {"v_cvt_u32_f32", toInteger<u32, f32>},
      {"v_cvt_i32_f64", toInteger<i32, f64>},
      {"v_cvt_u32_f64", toInteger<u32, f64>},
      {"v_cvt_flr_i32_f32", [](f32 a) { return truncate<i32>(std::floor(a)); }},
      {"v_cvt_rpi_i32_f32",
       [](f32 a) { return truncate<i32>(std::floor(a + 0.5)); }},
      {"v_cvt_f32_ubyte0", fromByte<0>},
      {"v_cvt_f32_ubyte1", fromByte<1>},
      {"v_cvt_f32_ubyte2", fromByte<2>},
      {"v_cvt_f32_ubyte3", fromByte<3>},
      {"v_pack_b32_f16",
       [](f16 a, f16 b) {
         return std::bit_cast<u16>(a) | u32(std::bit_cast<u16>(b)) << 16;
       }},
      {"v_dot2_f32_f16", dot},
      {"v_dot2c_f32_f16", dot},
  };
  addArithmetic<f16, f32>(table, "_f16");
  addArithmetic<f32, f32>(table, "_f32");
  addArithmetic<f64, f64>(table, "_f64");
  return table;
}

} // namespace gfx942
