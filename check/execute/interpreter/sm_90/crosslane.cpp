// Instructions that read other lanes, or tell a lane who it is.
#include "decode.h"

#include <map>

namespace sm_90 {

Lanes<u32> transposed(const Lanes<u32> &matrix) {
  auto elements = std::bit_cast<std::array<u16, 64>>(matrix);
  for (int row = 0; row < 8; ++row)
    for (int column = 0; column < row; ++column)
      std::swap(elements[8 * row + column], elements[8 * column + row]);
  return std::bit_cast<Lanes<u32>>(elements);
}

namespace {

Action transpose(Instruction &in) {
  in.requireOneOf({"16"});
  in.requireOneOf({"MT88"});
  Operand to = in.next(), from = in.next();
  return [=](Warp &warp, Mask mask) {
    warp.write(to, transposed(warp.read<u32>(from)), mask);
  };
}

Action shuffle(Instruction &in) {
  enum { Index, Up, Down, Butterfly };
  int mode = in.requireOneOf({"IDX", "UP", "DOWN", "BFLY"});
  Operand valid = in.next(), to = in.next(), from = in.next();
  Operand distance = in.next(), limits = in.next();
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> values = warp.read<u32>(from), results;
    Lanes<u32> b = warp.read<u32>(distance), c = warp.read<u32>(limits);
    Mask inRange = 0;
    for (int lane = 0; lane < WarpSize; ++lane) {
      int step = b[lane] & 31, segment = c[lane] >> 8 & 31;
      int bound = (lane & segment) | (c[lane] & 31 & ~segment);
      int source = mode == Index  ? (lane & segment) | (step & ~segment)
                   : mode == Up   ? lane - step
                   : mode == Down ? lane + step
                                  : lane ^ step;
      bool ok = mode == Up ? source >= bound : source <= bound;
      source = ok ? source : lane;
      // What an idle lane holds depends on the compiler, so it must not show.
      results[lane] = mask >> source & 1 ? values[source] : 0;
      inRange |= Mask(ok) << lane;
    }
    warp.write(to, results, mask);
    warp.set(valid, inRange, mask);
  };
}

Action vote(Instruction &in) {
  int mode = in.requireOneOf({"ALL", "ANY", "EQ"});
  Operand ballot = in.nextIs(Operand::Register) ? in.next() : Operand{};
  Operand to = in.next(), from = in.next(Operand::Predicate);
  return [=](Warp &warp, Mask mask) {
    Mask ayes = warp.test(from) & mask;
    bool carried = mode == 1 ? ayes : ayes == mask || (mode == 2 && !ayes);
    Lanes<u32> values;
    values.fill(ayes);
    warp.write(ballot, values, mask);
    warp.set(to, -Mask(carried), mask);
  };
}

Action match(Instruction &in) {
  in.requireOneOf({"ANY"});
  u64 compared = lowBits(in.take("U64") ? 64 : 32);
  Operand to = in.next(), from = in.next();
  return [=](Warp &warp, Mask mask) {
    Lanes<u64> values = warp.read<u64>(from);
    auto peers = [&](u64 own) {
      Mask same = 0;
      forLanes(mask, [&](int lane) {
        same |= Mask(!((values[lane] ^ own) & compared)) << lane;
      });
      return same;
    };
    warp.write(to, each(peers, values), mask);
  };
}

Action reduce(Instruction &in) {
  int kind = in.takeOneOf({"AND", "OR", "XOR", "SUM", "MIN", "MAX"}, 0);
  u32 bias = in.take("S32") ? 0x80000000 : 0;
  Operand to = in.next(), from = in.next();
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> values = warp.read<u32>(from);
    u32 &a = values[std::countr_zero(mask)];
    forLanes(mask & (mask - 1), [&](int lane) {
      u32 b = values[lane];
      bool less = (a ^ bias) < (b ^ bias);
      a = std::array{
          a & b, a | b, a ^ b, a + b, less ? a : b, less ? b : a}[kind];
    });
    warp.write(to, values, mask);
  };
}

u32 threadIndex(const Warp &warp, int lane, int axis) {
  u32 thread = warp.number * WarpSize + lane;
  for (int inner = 0; inner < axis; ++inner)
    thread /= warp.block.shape[inner];
  return thread % warp.block.shape[axis];
}

Action readSpecial(Instruction &in) {
  using W = const Warp &;
  static const std::map<std::string, u32 (*)(W, int)> registers = {
      {"SRZ", [](W, int) { return 0u; }},
      {"SR_TID.X", [](W warp, int lane) { return threadIndex(warp, lane, 0); }},
      {"SR_TID.Y", [](W warp, int lane) { return threadIndex(warp, lane, 1); }},
      {"SR_TID.Z", [](W warp, int lane) { return threadIndex(warp, lane, 2); }},
      {"SR_CTAID.X", [](W warp, int) { return warp.block.index[0]; }},
      {"SR_CTAID.Y", [](W warp, int) { return warp.block.index[1]; }},
      {"SR_CTAID.Z", [](W warp, int) { return warp.block.index[2]; }},
      {"SR_CgaCtaId", [](W, int) { return 0u; }},
      {"SR_SWINHI", [](W, int) { return SharedWindow; }},
      {"SR_LANEID", [](W, int lane) { return u32(lane); }},
      {"SR_EQMASK", [](W, int lane) { return 1u << lane; }},
      {"SR_LTMASK", [](W, int lane) { return u32(lowBits(lane)); }},
      {"SR_LEMASK", [](W, int lane) { return u32(lowBits(lane + 1)); }},
      {"SR_GTMASK", [](W, int lane) { return ~u32(lowBits(lane + 1)); }},
      {"SR_GEMASK", [](W, int lane) { return ~u32(lowBits(lane)); }}};
  bool pair = in.opcode == "CS2R" && !in.take("32");
  Operand to = in.next();
  auto found = registers.find(in.next(Operand::Name).name);
  if (found == registers.end() || (pair && found->first != "SRZ"))
    throw Unsupported();
  return [=, value = found->second](Warp &warp, Mask mask) {
    Lanes<u32> values;
    for (int lane = 0; lane < WarpSize; ++lane)
      values[lane] = value(warp, lane);
    for (int word = 0; word <= pair; ++word)
      warp.write(Warp::after(to, word), values, mask);
  };
}

} // namespace

Action decodeCrossLane(Instruction &in) {
  const std::string &opcode = in.opcode;
  if (opcode == "SHFL")
    return shuffle(in);
  if (opcode == "MOVM")
    return transpose(in);
  if (opcode == "VOTE")
    return vote(in);
  if (opcode == "MATCH")
    return match(in);
  if (opcode == "REDUX")
    return reduce(in);
  if (opcode == "S2R" || opcode == "CS2R")
    return readSpecial(in);
  return {};
}

} // namespace sm_90
