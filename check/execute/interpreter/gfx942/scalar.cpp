// Scalar arithmetic, scalar loads and control flow.
#include "wave.h"

#include <set>

namespace gfx942 {

namespace {

using Operation = std::function<u64(u64, u64, bool &scc)>;

/// Leaves SCC alone.
Operation plain(auto function) {
  return [=](u64 a, u64 b, bool &) { return function(a, b); };
}

/// Sets SCC if the result is not zero.
Operation tested(auto function) {
  return [=](u64 a, u64 b, bool &scc) {
    auto result = function(a, b);
    scc = result != 0;
    return result;
  };
}

/// Sets SCC on unsigned overflow. The function also gets the old SCC.
Operation carrying(auto function) {
  return [=](u32 a, u32 b, bool &scc) {
    u64 result = function(u64(a), u64(b), scc);
    scc = result >> 32;
    return result;
  };
}

/// Sets SCC on signed overflow.
Operation overflowing(auto function) {
  return [=](i32 a, i32 b, bool &scc) {
    i64 result = function(i64(a), i64(b));
    scc = result != i32(result);
    return result;
  };
}

/// Picks the first operand, and sets SCC, if the predicate holds.
Operation choosing(auto predicate) {
  return
      [=](u64 a, u64 b, bool &scc) { return (scc = predicate(a, b)) ? a : b; };
}

int fieldWidth(u32 field, int limit) {
  return std::min<int>(field >> 16 & 127, limit);
}

template <class T>
void addBitwise(std::map<std::string, Operation> &table,
                const std::string &type) {
  constexpr int Last = 8 * sizeof(T) - 1;
  table["s_mov" + type] = plain([](T a, T) { return a; });
  table["s_cselect" + type] = [](T a, T b, bool &scc) { return scc ? a : b; };
  table["s_not" + type] = tested([](T a, T) { return ~a; });
  table["s_and" + type] = tested([](T a, T b) { return a & b; });
  table["s_or" + type] = tested([](T a, T b) { return a | b; });
  table["s_xor" + type] = tested([](T a, T b) { return a ^ b; });
  table["s_andn2" + type] = tested([](T a, T b) { return a & ~b; });
  table["s_orn2" + type] = tested([](T a, T b) { return a | ~b; });
  table["s_nand" + type] = tested([](T a, T b) { return ~(a & b); });
  table["s_nor" + type] = tested([](T a, T b) { return ~(a | b); });
  table["s_xnor" + type] = tested([](T a, T b) { return ~(a ^ b); });
  table["s_lshl" + type] = tested([](T a, T b) { return a << (b & Last); });
  table["s_lshr" + type] = tested([](T a, T b) { return a >> (b & Last); });
  table["s_bfm" + type] =
      plain([](T a, T b) { return lowBits(a & Last) << (b & Last); });
  table["s_brev" + type] = plain([](T a, T) { return reverseBits(a); });
  table["s_bitset0" + type] =
      plain([](T a, T b) { return a & ~(T(1) << (b & Last)); });
  table["s_bitset1" + type] =
      plain([](T a, T b) { return a | T(1) << (b & Last); });
  table["s_bcnt1_i32" + type] = tested([](T a, T) { return std::popcount(a); });
  table["s_ff1_i32" + type] =
      plain([](T a, T) { return a ? std::countr_zero(a) : -1; });
  table["s_flbit_i32" + type] =
      plain([](T a, T) { return a ? std::countl_zero(a) : -1; });
}

std::map<std::string, Operation> makeOperations() {
  std::map<std::string, Operation> table = {
      {"s_movk_i32", plain([](i16 a, u32) { return a; })},
      {"s_sext_i32_i16", plain([](i16 a, u32) { return a; })},
      {"s_sext_i32_i8", plain([](i8 a, u32) { return a; })},
      {"s_mul_i32", plain([](u32 a, u32 b) { return a * b; })},
      {"s_mulk_i32", plain([](u32 a, i16 b) { return a * b; })},
      {"s_mul_hi_u32", plain([](u32 a, u32 b) { return u64(a) * b >> 32; })},
      {"s_mul_hi_i32", plain([](i32 a, i32 b) { return i64(a) * b >> 32; })},
      {"s_pack_ll_b32_b16", plain([](u16 a, u32 b) { return a | b << 16; })},
      {"s_pack_lh_b32_b16",
       plain([](u16 a, u32 b) { return a | (b & 0xffff0000); })},
      {"s_pack_hh_b32_b16",
       plain([](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); })},
      {"s_flbit_i32", plain([](i32 a, u32) {
         return a && ~a ? std::countl_zero<u32>(a < 0 ? ~a : a) : -1;
       })},
      {"s_add_i32", overflowing([](i64 a, i64 b) { return a + b; })},
      {"s_sub_i32", overflowing([](i64 a, i64 b) { return a - b; })},
      {"s_addk_i32", overflowing([](i64 a, i16 b) { return a + b; })},
      {"s_add_u32", carrying([](u64 a, u64 b, bool) { return a + b; })},
      {"s_sub_u32", carrying([](u64 a, u64 b, bool) { return a - b; })},
      {"s_addc_u32",
       carrying([](u64 a, u64 b, bool carry) { return a + b + carry; })},
      {"s_subb_u32",
       carrying([](u64 a, u64 b, bool borrow) { return a - b - borrow; })},
      {"s_min_i32", choosing(std::less<i32>())},
      {"s_max_i32", choosing(std::greater<i32>())},
      {"s_min_u32", choosing(std::less<u32>())},
      {"s_max_u32", choosing(std::greater<u32>())},
      {"s_abs_i32", tested([](u32 a, u32) { return i32(a) < 0 ? -a : a; })},
      {"s_absdiff_i32",
       tested([](u32 a, u32 b) { return i32(a - b) < 0 ? b - a : a - b; })},
      {"s_ashr_i32", tested([](i32 a, u32 b) { return a >> (b & 31); })},
      {"s_ashr_i64", tested([](i64 a, u32 b) { return a >> (b & 63); })},
      {"s_bfe_u32", tested([](u32 a, u32 b) {
         return a >> (b & 31) & lowBits(fieldWidth(b, 32));
       })},
      {"s_bfe_u64", tested([](u64 a, u32 b) {
         return a >> (b & 63) & lowBits(fieldWidth(b, 64));
       })},
      {"s_bfe_i32", tested([](i32 a, u32 b) {
         return signExtend(a >> (b & 31), fieldWidth(b, 32));
       })},
      {"s_bfe_i64", tested([](i64 a, u32 b) {
         return signExtend(a >> (b & 63), fieldWidth(b, 64));
       })}};
  addBitwise<u32>(table, "_b32");
  addBitwise<u64>(table, "_b64");
  for (int shift = 1; shift <= 4; ++shift)
    table["s_lshl" + std::to_string(shift) + "_add_u32"] =
        carrying([=](u64 a, u64 b, bool) { return (a << shift) + b; });
  return table;
}

const Operation &scalarOperation(const std::string &name) {
  static const std::map<std::string, Operation> table = makeOperations();
  return table.at(name);
}

Action decodeBranch(const Instruction &instruction) {
  using Condition = bool (*)(const Wave &);
  static const std::map<std::string, Condition> conditions = {
      {"branch", [](const Wave &) { return true; }},
      {"scc0", [](const Wave &wave) { return !wave.scc; }},
      {"scc1", [](const Wave &wave) { return wave.scc; }},
      {"vccz", [](const Wave &wave) { return wave.pair(Vcc) == 0; }},
      {"vccnz", [](const Wave &wave) { return wave.pair(Vcc) != 0; }},
      {"execz", [](const Wave &wave) { return wave.exec() == 0; }},
      {"execnz", [](const Wave &wave) { return wave.exec() != 0; }}};
  Condition taken = conditions.at(instruction.words.back());
  u64 target = instruction.address + 4 + 4 * i16(instruction.encoding[0]);
  return [=](Wave &wave) {
    if (taken(wave))
      wave.jump = target;
  };
}

Action decodeComparison(const Instruction &instruction, Operand left,
                        Operand right) {
  enum { Less = 1, Equal = 2, Greater = 4 };
  static const std::map<std::string, int> outcomes = {
      {"lt", Less},    {"eq", Equal},          {"le", Less | Equal},
      {"gt", Greater}, {"lg", Less | Greater}, {"ge", Greater | Equal}};
  int accepted = outcomes.at(instruction.words[2]);
  const std::string &type = instruction.words[3];
  if (instruction.words[1] == "cmpk" && type == "i32")
    right.bits = i16(right.bits);
  // Flipping the sign bit makes an unsigned comparison of a signed one.
  u64 mask = lowBits(type == "u64" ? 64 : 32),
      flip = type == "i32" ? 1u << 31 : 0;
  return [=](Wave &wave) {
    u64 a = (wave.scalar(left) & mask) ^ flip,
        b = (wave.scalar(right) & mask) ^ flip;
    wave.scc = accepted & (a < b ? Less : a == b ? Equal : Greater);
  };
}

Action decodeLoad(const Instruction &instruction) {
  return [operands = instruction.operands,
          offset = instruction.number("offset")](Wave &wave) {
    // Each part loses its low two bits (CDNA3 ISA, 8.2.1.1).
    u64 address = 0;
    for (u64 part :
         {wave.scalar(operands[1]), wave.scalar(operands[2]), u64(offset)}) {
      wave.device.misaligned += part % 4 != 0;
      address += part & ~3ull;
    }
    for (int word = 0; word < operands[0].count; ++word)
      wave.device.memory.read(address + 4 * word,
                              &wave.scalars[operands[0].first + word], 4, 0,
                              Memory::Use::Unordered);
  };
}

} // namespace

Action decodeScalar(const Instruction &instruction) {
  static const std::set<std::string> withoutEffect = {
      "nop",   "waitcnt", "barrier", "setprio",
      "sleep", "setreg",  "dcache",  "icache"};
  const std::string &verb = instruction.words.at(1);
  std::vector<Operand> operands;
  for (const Operand &operand : instruction.operands)
    operands.push_back(
        operand.as({instruction.name.ends_with("64") ? 64 : 32}));
  if (verb == "addk" || verb == "mulk" || verb.starts_with("bitset"))
    operands.insert(operands.begin(), Operand(operands[0]));
  operands.resize(3);
  Operand first = operands[0], second = operands[1], third = operands[2];
  u64 next = instruction.address + 4;

  if (withoutEffect.contains(verb))
    return [](Wave &) {};
  if (verb == "endpgm")
    return [](Wave &wave) { wave.done = true; };
  if (verb == "trap")
    return [](Wave &) { throw Fault("trap"); };
  if (verb == "branch" || verb == "cbranch")
    return decodeBranch(instruction);
  if (verb == "getpc")
    return [=](Wave &wave) {
      wave.setScalar(first, wave.device.imageAddress + next);
    };
  if (verb == "setpc")
    return [=](Wave &wave) {
      wave.jump = wave.scalar(first) - wave.device.imageAddress;
    };
  if (verb == "swappc")
    return [=](Wave &wave) {
      wave.jump = wave.scalar(second) - wave.device.imageAddress;
      wave.setScalar(first, wave.device.imageAddress + next);
    };
  if (instruction.named("s_set_gpr_idx_o"))
    return [=, source = instruction.has("gpr_idx(SRC0)"),
            result = instruction.has("gpr_idx(DST)")](Wave &wave) {
      wave.sourceIndex = source ? u8(wave.scalar(first)) : 0;
      wave.resultIndex = result ? u8(wave.scalar(first)) : 0;
    };
  if (verb == "load")
    return decodeLoad(instruction);
  if (verb == "cmp" || verb == "cmpk")
    return decodeComparison(instruction, first, second);
  if (verb.starts_with("bitcmp"))
    return [=, wanted = verb == "bitcmp1",
            last = instruction.named("b64") ? 63 : 31](Wave &wave) {
      wave.scc =
          (wave.scalar(first) >> (wave.scalar(second) & last) & 1) == wanted;
    };
  if (instruction.named("saveexec"))
    return [=, &operation = scalarOperation("s_" + verb + "_b64")](Wave &wave) {
      u64 saved = wave.exec();
      wave.setExec(operation(wave.scalar(second), saved, wave.scc));
      wave.setScalar(first, saved);
    };
  return [=, &operation = scalarOperation(instruction.name)](Wave &wave) {
    wave.setScalar(
        first, operation(wave.scalar(second), wave.scalar(third), wave.scc));
  };
}

} // namespace gfx942
