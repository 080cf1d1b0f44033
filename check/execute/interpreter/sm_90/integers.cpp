// Integer arithmetic and comparisons.
#include "decode.h"

namespace sm_90 {

namespace {

/// The adder negates by inverting and adding 1, which shows in its carry.
u64 addend(u32 bits, const Operand &operand) {
  return u64(operand.negated || operand.inverted ? ~bits : bits) +
         operand.negated;
}

Operand plain(const Operand &operand) {
  Operand copy = operand;
  copy.negated = copy.inverted = false;
  return copy;
}

Operand carryIn(Instruction &in, bool extended) {
  if (extended)
    return in.next(Operand::Predicate);
  return {.kind = Operand::Predicate, .inverted = true, .index = TruePredicate};
}

void writeCarry(Warp &warp, const Operand &to, const Lanes<u64> &sums,
                u64 least, Mask mask) {
  if (to.index != TruePredicate)
    warp.write(to, each([=](u64 sum) { return sum >> 32 >= least; }, sums),
               mask);
}

u32 low(u64 value) { return value; }

/// A carry of 0 to 2 leaves, and enters, as the sum of two predicates.
Action addThree(Instruction &in) {
  bool extended = in.take("X");
  Operand to = in.next(), out1 = in.optionalPredicate(),
          out2 = in.optionalPredicate();
  Operand a = in.next(), b = in.next(), c = in.next();
  Operand in1 = carryIn(in, extended), in2 = carryIn(in, extended);
  return [=, x = plain(a), y = plain(b), z = plain(c)](Warp &warp, Mask mask) {
    Lanes<u64> sums = each(
        [&](u32 x, u32 y, u32 z, bool first, bool second) {
          return addend(x, a) + addend(y, b) + addend(z, c) + first + second;
        },
        warp.read<u32>(x), warp.read<u32>(y), warp.read<u32>(z),
        warp.read<bool>(in1), warp.read<bool>(in2));
    warp.write(to, each(low, sums), mask);
    writeCarry(warp, out1, sums, 1, mask);
    writeCarry(warp, out2, sums, 2, mask);
  };
}

/// Adds to b the low or the high word of c:a, shifted left.
Action shiftAndAdd(Instruction &in) {
  bool high = in.take("HI"), extended = in.take("X"), widens = in.take("SX32");
  Operand to = in.next(), out = in.optionalPredicate();
  Operand a = in.next(), b = in.next();
  Operand c = high && !widens ? in.next() : Operand{};
  int shift = in.next(Operand::Integer).value;
  Operand carry = carryIn(in, extended);
  return [=, x = plain(a), y = plain(b)](Warp &warp, Mask mask) {
    Lanes<u64> sums = each(
        [&](u32 x, u32 y, u32 z, bool carried) {
          u64 shifted = (widens ? u64(i32(x)) : u64(z) << 32 | x) << shift;
          return addend(shifted >> 32 * high, a) + addend(y, b) + carried;
        },
        warp.read<u32>(x), warp.read<u32>(y), warp.read<u32>(c),
        warp.read<bool>(carry));
    warp.write(to, each(low, sums), mask);
    writeCarry(warp, out, sums, 1, mask);
  };
}

/// IMAD.WIDE and IMAD.HI both add a pair of registers to the whole product.
Action wideMultiplyAdd(Instruction &in, bool high) {
  bool isUnsigned = in.take("U32"), extended = in.take("X");
  Operand to = in.next(), out = in.optionalPredicate();
  Operand a = in.next(), b = in.next(), c = in.next();
  Operand carry = carryIn(in, extended);
  return [=, z = plain(c)](Warp &warp, Mask mask) {
    Lanes<u32> x = warp.read<u32>(a), y = warp.read<u32>(b);
    Lanes<u64> sums = warp.read<u64>(z);
    Mask carried = warp.test(carry), carries = 0;
    for (int lane = 0; lane < WarpSize; ++lane) {
      u64 product = isUnsigned ? u64(x[lane]) * y[lane]
                               : i64(i32(x[lane])) * i32(y[lane]);
      u64 first =
          product + (c.negated || c.inverted ? ~sums[lane] : sums[lane]);
      sums[lane] = first + c.negated + (carried >> lane & 1);
      carries |= Mask(first < product || sums[lane] < first) << lane;
    }
    if (high)
      warp.write(to, each([](u64 sum) { return u32(sum >> 32); }, sums), mask);
    else
      warp.write(to, sums, mask);
    warp.set(out, carries, mask);
  };
}

Action multiplyAdd(Instruction &in) {
  if (int form = in.takeOneOf({"WIDE", "HI"}, -1); form >= 0)
    return wideMultiplyAdd(in, form);
  in.ignore({"U32", "MOV", "IADD", "SHL"}); // names for particular operands
  if (in.take("X"))
    return lanewise<u32, u32, u32, bool>(
        in, [](u32 a, u32 b, u32 c, bool carry) { return a * b + c + carry; });
  return lanewise<u32, u32, u32>(in,
                                 [](u32 a, u32 b, u32 c) { return a * b + c; });
}

/// With EX these are high words, and a predicate has the low words' result.
Action compare(Instruction &in) {
  Relation holds(in);
  Combination combine(in);
  u32 bias = in.take("U32") ? 0 : 0x80000000;
  bool extended = in.take("EX");
  Operand to = in.next(), opposite = in.next(), a = in.next(), b = in.next();
  Operand further = in.next(), lower = carryIn(in, extended);
  return [=](Warp &warp, Mask mask) {
    Lanes<bool> others = warp.read<bool>(further);
    Lanes<bool> results = each(
        [&](u32 x, u32 y, bool ofLowWords) {
          return extended && x == y ? ofLowWords : holds(x ^ bias, y ^ bias);
        },
        warp.read<u32>(a), warp.read<u32>(b), warp.read<bool>(lower));
    warp.write(to, each(combine, results, others), mask);
    if (opposite.index != TruePredicate)
      warp.write(opposite,
                 each(combine, each(std::logical_not(), results), others),
                 mask);
  };
}

u32 addHalves(u32 a, u32 b) {
  return u16(a + b) | ((a >> 16) + (b >> 16)) << 16;
}

/// The minimum or maximum of two words, or of each of their halves.
struct Extreme {
  explicit Extreme(Instruction &in) : atLeastZero(in.take("RELU")) {
    int type = in.takeOneOf({"U32", "S32", "U16x2", "S16x2"}, 1);
    bias = type & 1 ? 0x80000000 : 0;
    halves = type & 2;
  }
  u32 ofWords(u32 a, u32 b, bool least) const {
    u32 result = ((a ^ bias) < (b ^ bias)) == least ? a : b;
    return atLeastZero && i32(result) < 0 ? 0 : result;
  }
  u32 operator()(u32 a, u32 b, bool least) const {
    u32 word = ofWords(a, b, least);
    return halves ? (word & 0xffff0000) | ofWords(a << 16, b << 16, least) >> 16
                  : word;
  }
  u32 bias;
  bool atLeastZero, halves;
};

Action dotProduct(Instruction &in) {
  in.requireOneOf({"4A"});
  bool signedA = in.requireOneOf({"U8", "S8"});
  bool signedB = in.requireOneOf({"U8", "S8"});
  return lanewise<u32, u32, u32>(in, [=](u32 a, u32 b, u32 sum) {
    for (int byte = 0; byte < 4; ++byte, a >>= 8, b >>= 8)
      sum += (signedA ? i8(a) : u8(a)) * (signedB ? i8(b) : u8(b));
    return sum;
  });
}

} // namespace

Action decodeInteger(Instruction &in) {
  const std::string &opcode = in.opcode;
  if (opcode == "IADD3")
    return addThree(in);
  if (opcode == "VIADD")
    return in.take("16x2") ? lanewise<u32, u32>(in, addHalves)
                           : lanewise<u32, u32>(in, std::plus());
  if (opcode == "LEA")
    return shiftAndAdd(in);
  if (opcode == "IMAD")
    return multiplyAdd(in);
  if (opcode == "ISETP")
    return compare(in);
  if (opcode == "IABS")
    return lanewise<u32>(in, [](u32 a) { return i32(a) < 0 ? -a : a; });
  if (opcode == "IMNMX" || opcode == "VIMNMX")
    return lanewise<u32, u32, bool>(in, Extreme(in));
  if (opcode == "VIMNMX3")
    return lanewise<u32, u32, u32, bool>(
        in, [extreme = Extreme(in)](u32 a, u32 b, u32 c, bool least) {
          return extreme(extreme(a, b, least), c, least);
        });
  if (opcode == "VIADDMNMX")
    return lanewise<u32, u32, u32, bool>(
        in, [extreme = Extreme(in)](u32 a, u32 b, u32 c, bool least) {
          return extreme(extreme.halves ? addHalves(a, b) : a + b, c, least);
        });
  if (opcode == "IDP")
    return dotProduct(in);
  return {};
}

} // namespace sm_90
