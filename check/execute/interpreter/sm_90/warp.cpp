#include "warp.h"

#include "device.h"

#include <cstring>

namespace sm_90 {

u64 Device::constant(int bank, u32 offset, int size) {
  u64 value = 0;
  if (bank < BankCount && u64(offset) + size <= banks[bank].size)
    memcpy(&value, banks[bank].data + offset, size);
  else
    ++strayConstants;
  return value;
}

namespace {

template <class Bits>
Lanes<Bits> rawBits(const Warp &warp, const Operand &operand) {
  constexpr bool wide = sizeof(Bits) == 8;
  Lanes<Bits> bits;
  const Lanes<u32> &row = warp.rows[operand.index];
  if (operand.kind == Operand::Register) {
    const Lanes<u32> &high = warp.rows[Warp::after(operand, wide).index];
    for (int lane = 0; lane < WarpSize; ++lane)
      bits[lane] = row[lane] | u64(high[lane]) << 32;
  } else if (operand.kind == Operand::Constant && operand.index == ZeroRow) {
    u32 offset = operand.value + warp.rows[operand.uniform][0];
    bits.fill(warp.block.device.constant(operand.bank, offset, sizeof(Bits)));
  } else if (operand.kind == Operand::Real) {
    bits.fill(u64(operand.value) << (wide ? 32 : 0));
  } else if (operand.kind == Operand::Integer) {
    bits.fill(operand.value);
  } else {
    throw Unsupported();
  }
  return bits;
}

} // namespace

template <class T> Lanes<T> Warp::read(const Operand &operand) const {
  if constexpr (std::is_same_v<T, bool>) {
    if (operand.kind != Operand::Predicate)
      throw Unsupported();
    Lanes<bool> values;
    Mask mask = test(operand);
    for (int lane = 0; lane < WarpSize; ++lane)
      values[lane] = mask >> lane & 1;
    return values;
  } else {
    using Bits = BitsOf<T>;
    constexpr Bits sign = Bits(1) << (8 * sizeof(T) - 1);
    Lanes<Bits> lanes = rawBits<Bits>(*this, operand);
    if (operand.absolute && !isFloat<T>)
      throw Unsupported();
    if (operand.negated || operand.absolute || operand.inverted)
      for (Bits &bits : lanes)
        if constexpr (isFloat<T>)
          bits = (operand.absolute ? bits & ~sign : bits) ^
                 (operand.negated ? sign : 0);
        else
          bits = operand.negated ? -bits : ~bits;
    return std::bit_cast<Lanes<T>>(lanes);
  }
}

void Warp::set(const Operand &predicate, Mask values, Mask mask) {
  if (predicate.kind != Operand::Predicate)
    throw Unsupported();
  Mask &stored = predicates[predicate.index];
  if (predicate.index >= FirstUniformPredicate)
    stored = values & mask & -mask ? ~0u : 0;
  else if (predicate.index != TruePredicate)
    stored = (stored & ~mask) | (values & mask);
}

template <class T>
void Warp::write(const Operand &operand, const Lanes<T> &values, Mask mask) {
  if constexpr (std::is_same_v<T, bool>) {
    Mask bits = 0;
    for (int lane = 0; lane < WarpSize; ++lane)
      bits |= Mask(values[lane]) << lane;
    set(operand, bits, mask);
  } else {
    if (operand.kind != Operand::Register)
      throw Unsupported();
    if (operand.index == ZeroRow)
      return;
    for (size_t word = 0; word < sizeof(T) / 4; ++word) {
      Lanes<u32> &row = rows[operand.index + word], words;
      for (int lane = 0; lane < WarpSize; ++lane)
        words[lane] = toBits(values[lane]) >> 32 * word;
      if (operand.index >= FirstUniformRow)
        row.fill(words[std::countr_zero(mask)]);
      else if (mask == ~0u)
        row = words;
      else
        for (int lane = 0; lane < WarpSize; ++lane)
          row[lane] = mask >> lane & 1 ? words[lane] : row[lane];
    }
  }
}

#define INSTANTIATE(T)                                                         \
  template Lanes<T> Warp::read(const Operand &) const;                         \
  template void Warp::write(const Operand &, const Lanes<T> &, Mask);
INSTANTIATE(bool)
INSTANTIATE(u32)
INSTANTIATE(i32)
INSTANTIATE(u64)
INSTANTIATE(f32)
INSTANTIATE(f64)

} // namespace sm_90
