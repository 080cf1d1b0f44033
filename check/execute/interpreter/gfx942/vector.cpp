// Applies lanewise operations: operand modifiers, SDWA, DPP, masks and carries.
#include "lanewise.h"

#include <algorithm>

namespace gfx942 {

namespace {

/// The part of a register that SDWA or op_sel picks.
struct Field {
  int shift = 0, width = 32;
};

Field parseField(const Instruction &instruction, const std::string &modifier) {
  auto found = instruction.modifiers.find(modifier);
  if (found == instruction.modifiers.end() || found->second == "DWORD")
    return {};
  int width = found->second.starts_with("WORD") ? 16 : 8;
  return {width * (found->second.back() - '0'), width};
}

struct Source {
  Operand operand;
  Type type;
  Field field;

  void read(const Wave &wave, Lanes &values) const {
    wave.read(operand, values);
    if (type.width == 1)
      for (u64 lane = 0; lane < WaveSize; ++lane)
        values[lane] = values[lane] >> lane & 1;
    if (field.width < 32)
      for (u64 &value : values)
        value = operand.extendSign
                    ? signExtend(value >> field.shift, field.width)
                    : value >> field.shift & lowBits(field.width);
    if (operand.absolute || operand.negate) {
      u64 sign = 1ull << (type.width - 1);
      for (u64 &value : values)
        value = (value & ~(operand.absolute * sign)) ^ operand.negate * sign;
    }
  }
};

/// The lane that a DPP control makes a lane read, or -1.
int dppSource(int control, int lane) {
  int row = lane & ~15, column = lane & 15, amount = control & 15;
  if (control < 0x100)
    return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
  switch (control >> 4) {
  case 0x10:
    return column + amount > 15 ? -1 : lane + amount;
  case 0x11:
    return column < amount ? -1 : lane - amount;
  case 0x12:
    return row | ((column - amount) & 15);
  case 0x15:
    return row | amount;
  }
  switch (control) {
  case 0x130:
    return lane == 63 ? -1 : lane + 1;
  case 0x134:
    return (lane + 1) & 63;
  case 0x138:
    return lane - 1;
  case 0x13c:
    return (lane - 1) & 63;
  case 0x140:
    return lane ^ 15;
  case 0x141:
    return lane ^ 7;
  case 0x142:
    return row - 1;
  case 0x143:
    return lane < 32 ? -1 : 31;
  }
  throw Unsupported();
}

/// Moves values between lanes, and returns the lanes that still take part.
u64 applyDpp(u32 encoding, Lanes &values, u64 exec) {
  const Lanes before = values;
  bool zeroIfMissing = encoding >> 19 & 1;
  u64 active = exec;
  for (int lane = 0; lane < WaveSize; ++lane) {
    int source = dppSource(encoding >> 8 & 511, lane);
    bool present = source >= 0 && exec >> source & 1;
    bool enabled =
        encoding >> (28 + lane / 16) & encoding >> (24 + lane / 4 % 4) & 1;
    values[lane] = present ? before[source] : 0;
    if (!enabled || !(present || zeroIfMissing))
      active &= ~(1ull << lane);
  }
  return active;
}

u32 acceptedOrders(const std::string &predicate) {
  static const std::map<std::string, u32> ordered = {
      {"lt", Less},
      {"eq", Equal},
      {"le", Less | Equal},
      {"gt", Greater},
      {"lg", Less | Greater},
      {"ge", Greater | Equal},
      {"o", Less | Equal | Greater},
      {"u", Unordered},
      {"ne", Less | Greater}};
  return ordered.contains(predicate) ? ordered.at(predicate)
                                     : ~ordered.at(predicate.substr(1));
}

/// The lanes whose value has any of some bits.
u64 lanesWith(const Lanes &values, u64 bits) {
  u64 mask = 0;
  for (u64 lane = 0; lane < WaveSize; ++lane)
    mask |= u64((values[lane] & bits) != 0) << lane;
  return mask;
}

template <class T> void clampToUnit(Lanes &values) {
  for (u64 &bits : values) {
    T value = fromBits<T>(bits);
    bits = toBits<T>(value > 1 ? 1 : value > 0 ? value : 0);
  }
}

class VectorAction {
public:
  explicit VectorAction(const Instruction &instruction) {
    const std::string &verb = instruction.words.at(1);
    if (instruction.has("mul") || instruction.has("div") ||
        instruction.has("op_sel_hi"))
      throw Unsupported();
    if (verb == "cmp" && !instruction.named("class")) {
      accepted = acceptedOrders(instruction.words.at(2));
      operation = &laneOperation("order_" + instruction.words.at(3));
    } else {
      accepted = verb == "cmp";
      operation = &laneOperation(instruction.name);
    }
    clamps = instruction.has("clamp") && operation->result.isFloat;
    if (instruction.has("clamp") && !clamps)
      operation = &laneOperation(instruction.name + " clamp");
    if (instruction.has("row_mask"))
      dpp = instruction.encoding[1];
    dividesIntegers = instruction.named("rcp_iflag");
    isMove = instruction.name == "v_mov_b32";
    decodeOperands(instruction);
  }

  void operator()(Wave &wave) const {
    if (wave.sourceIndex || wave.resultIndex)
      return moveIndexed(wave);
    Sources inputs;
    Lanes values;
    u64 active = wave.exec();
    for (size_t i = 0; i < sources.size(); ++i)
      sources[i].read(wave, inputs[i]);
    if (dpp)
      active = applyDpp(*dpp, inputs[0], active);
    if (dividesIntegers)
      wave.device.zeroDivisors +=
          (active & ~lanesWith(inputs[0], lowBits(31))) != 0;
    operation->apply(values, inputs);
    if (accepted)
      return wave.setScalar(result, lanesWith(values, accepted) & active);
    if (carry)
      wave.setScalar(*carry, lanesWith(values, carryBit) & active);
    if (clamps) {
      int width = operation->result.width;
      (width == 16   ? clampToUnit<f16>
       : width == 32 ? clampToUnit<f32>
                     : clampToUnit<f64>)(values);
    }
    if (resultField.width < 32)
      placeInField(wave, values);
    wave.write(result, values, active);
  }

private:
  void decodeOperands(const Instruction &instruction) {
    std::vector<Operand> operands = instruction.operands;
    result = operands.at(0);
    size_t next = 1, count = operation->sources.size();
    if (operands.size() == count + 2) {
      carry = operands[next++];
      carryBit = u64(instruction.named("_co_"))
                 << 32; // LLVM uses no other flag
    } else if (operands.size() == count) {
      operands.push_back(result); // it accumulates
    }
    int highHalves = instruction.flags("op_sel");
    for (size_t i = 0; i < count; ++i) {
      Type type = operation->sources[i];
      Field field =
          highHalves >> i & 1
              ? Field{16, 16}
              : parseField(instruction, "src" + std::to_string(i) + "_sel");
      sources.push_back({operands.at(next++).as(type), type, field});
    }
    bool toHighHalf = highHalves >> count;
    resultField =
        toHighHalf ? Field{16, 16} : parseField(instruction, "dst_sel");
    preserves = toHighHalf || instruction.text.contains("UNUSED_PRESERVE");
    extendsSign = instruction.text.contains("UNUSED_SEXT");
  }

  void placeInField(const Wave &wave, Lanes &values) const {
    auto [shift, width] = resultField;
    u32 mask = lowBits(width) << shift, kept = preserves ? ~mask : 0;
    for (int lane = 0; lane < WaveSize; ++lane)
      values[lane] = extendsSign
                         ? signExtend(values[lane], width) << shift
                         : (values[lane] << shift & mask) |
                               (wave.vectors[result.first][lane] & kept);
  }

  void moveIndexed(Wave &wave) const {
    if (!isMove)
      throw Unsupported();
    Operand from = sources[0].operand, to = result;
    from.first += wave.sourceIndex;
    to.first += wave.resultIndex;
    Lanes values;
    wave.read(from, values);
    wave.write(to, values, wave.exec());
  }

  const LaneOperation *operation;
  std::vector<Source> sources;
  Operand result;
  Field resultField;
  std::optional<Operand> carry;
  u64 carryBit = 0;
  std::optional<u32> dpp;
  u32 accepted; // not 0 for a comparison
  bool clamps, preserves, extendsSign, dividesIntegers, isMove;
};

} // namespace

const LaneOperation &laneOperation(const std::string &name) {
  static const LaneOperations integers = integerOperations(),
                              floats = floatOperations();
  return integers.contains(name) ? integers.at(name) : floats.at(name);
}

Action decodeVector(const Instruction &instruction) {
  return VectorAction(instruction);
}

} // namespace gfx942
