// Number types, and their representation in registers.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <type_traits>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;

/// The kernel did something that ends the launch.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The interpreter does not know an instruction, or one of its modifiers.
struct Unsupported : Fault {
  Unsupported() : Fault("unsupported") {}
};

template <class T>
constexpr bool isFloat = std::is_floating_point_v<T> || std::is_same_v<T, f16>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64,
                                  std::conditional_t<sizeof(T) == 4, u32, u16>>;

constexpr u64 lowBits(int count) {
  return count >= 64 ? ~0ull : (1ull << count) - 1;
}

constexpr i64 signExtend(u64 value, int width) {
  return width ? i64(value << (64 - width)) >> (64 - width) : 0;
}

template <class T> constexpr T reverseBits(T value) {
  T reversed = 0;
  for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit)
    reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

template <class T> T fromBits(u64 bits) {
  if constexpr (isFloat<T>)
    return std::bit_cast<T>(BitsOf<T>(bits));
  else
    return T(bits);
}

/// All NaNs become one, so that the order of operands cannot show in a payload.
template <class T> u64 toBits(T value) {
  if constexpr (isFloat<T>)
    return std::bit_cast<BitsOf<T>>(
        value == value ? value : T(std::numeric_limits<f32>::quiet_NaN()));
  else
    return u64(value) & lowBits(8 * sizeof(T));
}
