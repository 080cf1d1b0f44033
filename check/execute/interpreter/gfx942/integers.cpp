// The vector ALU's integer operations.
#include "lanewise.h"

#include <algorithm>

namespace gfx942 {

namespace {

template <class T> T saturate(i64 value) {
  return std::clamp<i64>(value, std::numeric_limits<T>::min(),
                         std::numeric_limits<T>::max());
}

u64 unsigned24(u32 value) { return value & 0xffffff; }
i64 signed24(u32 value) { return signExtend(value, 24); }

u32 permuteBytes(u32 high, u32 low, u32 selectors) {
  u64 bytes = u64(high) << 32 | low;
  u32 result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    u8 selector = selectors >> shift;
    u8 byte = selector < 8    ? bytes >> 8 * selector
              : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                              : -(selector > 12);
    result |= u32(byte) << shift;
  }
  return result;
}

template <class Element>
constexpr auto dot = [](u32 a, u32 b, u32 sum) {
  for (int shift = 0; shift < 32; shift += 8 * sizeof(Element))
    sum += u32(Element(a >> shift)) * Element(b >> shift);
  return sum;
};

template <class T>
void addArithmetic(LaneOperations &table, const std::string &type) {
  table.insert({
      {"order" + type, order<T>},
      {"v_add" + type, [](T a, T b) -> T { return u32(a) + b; }},
      {"v_sub" + type, [](T a, T b) -> T { return u32(a) - b; }},
      {"v_subrev" + type, [](T a, T b) -> T { return u32(b) - a; }},
      {"v_add" + type + " clamp",
       [](T a, T b) { return saturate<T>(i64(a) + b); }},
      {"v_sub" + type + " clamp",
       [](T a, T b) { return saturate<T>(i64(a) - b); }},
      {"v_subrev" + type + " clamp",
       [](T a, T b) { return saturate<T>(i64(b) - a); }},
      {"v_mul_lo" + type, [](T a, T b) -> T { return u32(a) * b; }},
      {"v_mad" + type, [](T a, T b, T c) -> T { return u32(a) * b + c; }},
      {"v_min" + type, [](T a, T b) { return std::min(a, b); }},
      {"v_max" + type, [](T a, T b) { return std::max(a, b); }},
      {"v_min3" + type,
       [](T a, T b, T c) { return std::min(std::min(a, b), c); }},
      {"v_max3" + type,
       [](T a, T b, T c) { return std::max(std::max(a, b), c); }},
      {"v_med3" + type,
       [](T a, T b, T c) {
         return std::max(std::min(a, b), std::min(std::max(a, b), c));
       }},
  });
}

template <class T>
void addShifts(LaneOperations &table, const std::string &width) {
  constexpr int Last = 8 * sizeof(T) - 1;
  table.insert({
      {"v_lshlrev_b" + width,
       [](u32 shift, T a) -> T { return a << (shift & Last); }},
      {"v_lshrrev_b" + width,
       [](u32 shift, T a) -> T { return a >> (shift & Last); }},
      {"v_ashrrev_i" + width,
       [](u32 shift, std::make_signed_t<T> a) -> T {
         return a >> (shift & Last);
       }},
  });
}

} // namespace

LaneOperations integerOperations() {
  auto copy = [](u32 a) { return a; };
  LaneOperations table = {
      {"order_u64", order<u64>},
      {"order_i64", order<i64>},
      {"v_mov_b32", copy},
      {"v_accvgpr_mov_b32", copy},
      {"v_accvgpr_read_b32", copy},
      {"v_accvgpr_write_b32", copy},
      {"v_mov_b64", [](u64 a) { return a; }},
      {"v_cndmask_b32",
       [](u32 a, u32 b, bool second) { return second ? b : a; }},
      // Bit 32 of these results is the carry.
      {"v_add_co_u32", [](u32 a, u32 b) { return u64(a) + b; }},
      {"v_sub_co_u32", [](u32 a, u32 b) { return u64(a) - b; }},
      {"v_subrev_co_u32", [](u32 a, u32 b) { return u64(b) - a; }},
      {"v_addc_co_u32",
       [](u32 a, u32 b, bool carry) { return u64(a) + b + carry; }},
      {"v_subb_co_u32",
       [](u32 a, u32 b, bool borrow) { return u64(a) - b - borrow; }},
      {"v_subbrev_co_u32",
       [](u32 a, u32 b, bool borrow) { return u64(b) - a - borrow; }},

      {"v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; }},
      {"v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }},
      {"v_sad_u32",
       [](u32 a, u32 b, u32 c) { return (a > b ? a - b : b - a) + c; }},
      {"v_add_lshl_u32",
       [](u32 a, u32 b, u32 c) { return (a + b) << (c & 31); }},
      {"v_lshl_add_u32",
       [](u32 a, u32 b, u32 c) { return (a << (b & 31)) + c; }},
      {"v_lshl_add_u64",
       [](u64 a, u32 b, u64 c) { return (a << (b & 7)) + c; }},
      {"v_mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64(a) * b >> 32; }},
      {"v_mul_hi_i32", [](i32 a, i32 b) -> u32 { return i64(a) * b >> 32; }},
      {"v_mul_u32_u24",
       [](u32 a, u32 b) -> u32 { return unsigned24(a) * unsigned24(b); }},
      {"v_mul_i32_i24",
       [](u32 a, u32 b) -> u32 { return signed24(a) * signed24(b); }},
      {"v_mul_hi_u32_u24",
       [](u32 a, u32 b) -> u32 { return unsigned24(a) * unsigned24(b) >> 32; }},
      {"v_mul_hi_i32_i24",
       [](u32 a, u32 b) -> u32 { return signed24(a) * signed24(b) >> 32; }},
      {"v_mad_u32_u24",
       [](u32 a, u32 b, u32 c) -> u32 {
         return unsigned24(a) * unsigned24(b) + c;
       }},
      {"v_mad_i32_i24",
       [](u32 a, u32 b, u32 c) -> u32 {
         return signed24(a) * signed24(b) + c;
       }},
      {"v_mad_legacy_u16",
       [](u16 a, u16 b, u16 c) -> u16 { return u32(a) * b + c; }},
      {"v_mad_u32_u16", [](u16 a, u16 b, u32 c) { return u32(a) * b + c; }},
      {"v_mad_i32_i16", [](i16 a, i16 b, u32 c) { return a * b + c; }},
      {"v_mad_u64_u32", [](u32 a, u32 b, u64 c) { return u64(a) * b + c; }},
      {"v_mad_i64_i32", [](i32 a, i32 b, u64 c) { return i64(a) * b + c; }},
      {"v_dot4_i32_i8", dot<i8>},
      {"v_dot4c_i32_i8", dot<i8>},
      {"v_dot4_u32_u8", dot<u8>},
      {"v_dot2_i32_i16", dot<i16>},
      {"v_dot2c_i32_i16", dot<i16>},
      {"v_dot2_u32_u16", dot<u16>},

      {"v_not_b32", [](u32 a) { return ~a; }},
      {"v_and_b32", [](u32 a, u32 b) { return a & b; }},
      {"v_or_b32", [](u32 a, u32 b) { return a | b; }},
      {"v_xor_b32", [](u32 a, u32 b) { return a ^ b; }},
      {"v_xnor_b32", [](u32 a, u32 b) { return ~(a ^ b); }},
      {"v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; }},
      {"v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; }},
      {"v_lshl_or_b32", [](u32 a, u32 b, u32 c) { return a << (b & 31) | c; }},
      {"v_bfi_b32", [](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); }},
      {"v_bfm_b32",
       [](u32 a, u32 b) -> u32 { return lowBits(a & 31) << (b & 31); }},
      {"v_bfe_u32",
       [](u32 a, u32 b, u32 c) -> u32 {
         return a >> (b & 31) & lowBits(c & 31);
       }},
      {"v_bfe_i32",
       [](i32 a, u32 b, u32 c) -> u32 {
         return signExtend(a >> (b & 31), c & 31);
       }},
      {"v_alignbit_b32",
       [](u32 a, u32 b, u32 c) -> u32 {
         return (u64(a) << 32 | b) >> (c & 31);
       }},
      {"v_alignbyte_b32",
       [](u32 a, u32 b, u32 c) -> u32 {
         return (u64(a) << 32 | b) >> 8 * (c & 3);
       }},
      {"v_perm_b32", [](u32 a, u32 b, u32 c) { return permuteBytes(a, b, c); }},
      {"v_cvt_pk_u16_u32",
       [](u32 a, u32 b) {
         return saturate<u16>(a) | u32(saturate<u16>(b)) << 16;
       }},
      {"v_cvt_pk_i16_i32",
       [](i32 a, i32 b) {
         return u16(saturate<i16>(a)) | u32(saturate<i16>(b)) << 16;
       }},
      {"v_bfrev_b32", [](u32 a) { return reverseBits(a); }},
      {"v_bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; }},
      {"v_ffbl_b32", [](u32 a) { return a ? std::countr_zero(a) : -1; }},
      {"v_ffbh_u32", [](u32 a) { return a ? std::countl_zero(a) : -1; }},
      {"v_ffbh_i32",
       [](i32 a) {
         return a && ~a ? std::countl_zero<u32>(a < 0 ? ~a : a) : -1;
       }},
  };
  addArithmetic<u16>(table, "_u16");
  addArithmetic<i16>(table, "_i16");
  addArithmetic<u32>(table, "_u32");
  addArithmetic<i32>(table, "_i32");
  addShifts<u16>(table, "16");
  addShifts<u32>(table, "32");
  addShifts<u64>(table, "64");
  return table;
}

} // namespace gfx942
