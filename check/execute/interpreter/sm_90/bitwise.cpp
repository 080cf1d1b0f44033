// Moves, logic, shifts and bit fields, on registers and predicates.
#include "decode.h"

namespace sm_90 {

namespace {

/// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
u32 lookUp(u32 table, u32 a, u32 b, u32 c) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row)
    result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) &
              (row & 1 ? c : ~c);
  return result;
}

Action logic(Instruction &in) {
  in.requireOneOf({"LUT"});
  bool conjoins = in.take("PAND");
  Operand nonzero = in.optionalPredicate(), to = in.next();
  Operand a = in.next(), b = in.next(), c = in.next();
  u32 table = in.next(Operand::Integer).value;
  Operand further = in.next(Operand::Predicate);
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> results =
        each([=](u32 x, u32 y, u32 z) { return lookUp(table, x, y, z); },
             warp.read<u32>(a), warp.read<u32>(b), warp.read<u32>(c));
    warp.write(to, results, mask);
    auto test = [=](u32 bits, bool other) {
      return conjoins ? bits && other : bits || other;
    };
    if (nonzero.index != TruePredicate)
      warp.write(nonzero, each(test, results, warp.read<bool>(further)), mask);
  };
}

Mask predicateOrSign(const Warp &warp, const Operand &operand) {
  if (operand.kind == Operand::Predicate)
    return warp.test(operand);
  Mask signs = 0;
  for (int lane = 0; lane < WarpSize; ++lane)
    signs |= warp.rows[operand.index][lane] >> 31 << lane;
  return signs;
}

Action predicateLogic(Instruction &in) {
  in.requireOneOf({"LUT"});
  std::array to{in.next(), in.next()};
  std::array from{in.nextWithSuffix(), in.nextWithSuffix(),
                  in.nextWithSuffix()};
  for (const Operand &source : from)
    if (source.kind != Operand::Predicate && source.name != "SIGN")
      throw Unsupported();
  std::array tables{in.next(Operand::Integer).value,
                    in.next(Operand::Integer).value};
  return [=](Warp &warp, Mask mask) {
    Mask a = predicateOrSign(warp, from[0]), b = predicateOrSign(warp, from[1]),
         c = predicateOrSign(warp, from[2]);
    for (int i = 0; i < 2; ++i)
      warp.set(to[i], lookUp(tables[i], a, b, c), mask);
  };
}

/// Shifts a pair of words. The amount wraps (W) or stops at the type's width.
Action funnelShift(Instruction &in) {
  bool right = in.requireOneOf({"L", "R"});
  bool wraps = in.take("W"), high = in.take("HI");
  int type = in.requireOneOf({"U32", "S32", "U64", "S64"});
  bool isSigned = type & 1;
  u32 width = type & 2 ? 64 : 32;
  return lanewise<u32, u32, u32>(in, [=](u32 lower, u32 amount, u32 upper) {
    amount = wraps ? amount & (width - 1) : std::min(amount, width);
    u64 pair = u64(upper) << 32 | lower;
    if (right && isSigned)
      pair = i64(pair) >> std::min(amount, 63u);
    else
      pair = amount == 64 ? 0 : right ? pair >> amount : pair << amount;
    return u32(high ? pair >> 32 : pair);
  });
}

u32 permute(u32 lower, u32 selectors, u32 upper) {
  u32 result = 0;
  for (int byte = 0; byte < 4; ++byte, selectors >>= 4) {
    u8 chosen = (u64(upper) << 32 | lower) >> 8 * (selectors & 7);
    result |= u32(u8(selectors & 8 ? i8(chosen) >> 7 : chosen)) << 8 * byte;
  }
  return result;
}

Action findLeadingOne(Instruction &in) {
  bool isSigned = !in.take("U32"), asShift = in.take("SH");
  return lanewise<u32>(in, [=](u32 bits) -> u32 {
    bits = isSigned && i32(bits) < 0 ? ~bits : bits;
    int zeros = std::countl_zero(bits);
    return !bits ? -1 : asShift ? zeros : 31 - zeros;
  });
}

Action extendField(Instruction &in) {
  bool isUnsigned = in.take("U32"), wraps = in.take("W");
  return lanewise<u32, u32>(in, [=](u32 bits, u32 width) -> u32 {
    width = wraps ? width % 32 : std::min(width, 32u);
    return isUnsigned ? bits & lowBits(width) : signExtend(bits, width);
  });
}

Action fieldMask(Instruction &in) {
  bool wraps = in.take("W");
  return lanewise<u32, u32>(in, [=](u32 start, u32 width) -> u32 {
    auto limited = [=](u32 n) { return wraps ? n % 32 : std::min(n, 32u); };
    return lowBits(limited(width)) << limited(start);
  });
}

int firstPredicate(Instruction &in) {
  std::string name = in.next(Operand::Name).name;
  if (name != "PR" && name != "UPR")
    throw Unsupported();
  return name == "PR" ? 0 : FirstUniformPredicate;
}

/// Puts the chosen predicates into one byte of a register's value.
Action packPredicates(Instruction &in) {
  int shift = 8 * in.takeOneOf({"B0", "B1", "B2", "B3"}, 0);
  Operand to = in.next();
  int first = firstPredicate(in);
  Operand rest = in.next();
  u32 chosen = in.next(Operand::Integer).value & 0x7f;
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> values = warp.read<u32>(rest);
    for (int lane = 0; lane < WarpSize; ++lane) {
      values[lane] &= ~(chosen << shift);
      forLanes(chosen, [&](int bit) {
        values[lane] |= (warp.predicates[first + bit] >> lane & 1)
                        << (shift + bit);
      });
    }
    warp.write(to, values, mask);
  };
}

Action unpackPredicates(Instruction &in) {
  int first = firstPredicate(in);
  Operand from = in.nextWithSuffix();
  if (!from.name.empty())
    in.modifiers.push_back(from.name);
  int shift = 8 * in.takeOneOf({"B0", "B1", "B2", "B3"}, 0);
  u32 chosen =
      in.operands.empty() ? 0x7f : in.next(Operand::Integer).value & 0x7f;
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> values = warp.read<u32>(from);
    forLanes(chosen, [&](int bit) {
      auto isSet = [=](u32 value) -> bool {
        return value >> (shift + bit) & 1;
      };
      warp.write({.kind = Operand::Predicate, .index = first + bit},
                 each(isSet, values), mask);
    });
  };
}

} // namespace

Action decodeBitwise(Instruction &in) {
  const std::string &opcode = in.opcode;
  if (opcode == "MOV")
    return lanewise<u32>(in, [](u32 a) { return a; });
  if (opcode == "SEL")
    return lanewise<u32, u32, bool>(
        in, [](u32 a, u32 b, bool first) { return first ? a : b; });
  if (opcode == "LOP3")
    return logic(in);
  if (opcode == "PLOP3")
    return predicateLogic(in);
  if (opcode == "SHF")
    return funnelShift(in);
  if (opcode == "PRMT")
    return lanewise<u32, u32, u32>(in, permute);
  if (opcode == "POPC")
    return lanewise<u32>(in, [](u32 a) -> u32 { return std::popcount(a); });
  if (opcode == "BREV")
    return lanewise<u32>(in, [](u32 a) { return reverseBits(a); });
  if (opcode == "FLO")
    return findLeadingOne(in);
  if (opcode == "SGXT")
    return extendField(in);
  if (opcode == "BMSK")
    return fieldMask(in);
  if (opcode == "P2R")
    return packPredicates(in);
  if (opcode == "R2P")
    return unpackPredicates(in);
  return {};
}

} // namespace sm_90
