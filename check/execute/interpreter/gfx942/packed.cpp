// Operations on the two halves of their operands: v_pk_* and v_fma_mix*.
#include "lanewise.h"

namespace gfx942 {

namespace {

Action decodeMixedFma(const Instruction &instruction) {
  int isHalf = instruction.flags("op_sel_hi"),
      isHigh = instruction.flags("op_sel");
  bool toHalf = instruction.name.ends_with("f16");
  int resultShift = instruction.named("mixhi") ? 16 : 0;
  std::vector<Operand> operands = instruction.operands;
  for (int i = 0; i < 3; ++i)
    operands.at(i + 1) =
        operands.at(i + 1).as({isHalf >> i & 1 ? 16 : 32, true});
  return [=, &fused = laneOperation("v_fma_f32")](Wave &wave) {
    Sources inputs;
    Lanes values;
    for (int i = 0; i < 3; ++i) {
      const Operand &operand = operands[i + 1];
      wave.read(operand, inputs[i]);
      for (u64 &value : inputs[i]) {
        if (isHalf >> i & 1)
          value = toBits<f32>(fromBits<f16>(value >> 16 * (isHigh >> i & 1)));
        value = (value & ~(u64(operand.absolute) << 31)) ^ u64(operand.negate)
                                                               << 31;
      }
    }
    fused.apply(values, inputs);
    if (toHalf)
      for (int lane = 0; lane < WaveSize; ++lane)
        values[lane] =
            toBits<f16>(fromBits<f32>(values[lane])) << resultShift |
            (wave.vectors[operands[0].first][lane] & 0xffff0000 >> resultShift);
    wave.write(operands[0], values, wave.exec());
  };
}

} // namespace

Action decodePacked(const Instruction &instruction) {
  bool clamps = instruction.has("clamp");
  if (instruction.named("_mix")) {
    if (clamps)
      throw Unsupported();
    return decodeMixedFma(instruction);
  }
  const LaneOperation &operation = laneOperation(
      "v_" + instruction.name.substr(5) + (clamps ? " clamp" : ""));
  int width = operation.result.width;
  bool isMove = instruction.named("_mov_");
  // For each half of the result: the sources that give their high half, or are
  // negated.
  std::array<int, 2> high = {instruction.flags("op_sel"),
                             instruction.flags("op_sel_hi", 7)};
  std::array<int, 2> negated = {instruction.flags("neg_lo"),
                                instruction.flags("neg_hi")};
  if (isMove)
    high[1] = high[0];
  Operand result = instruction.operands.at(0);
  std::vector<Operand> sources;
  for (size_t i = 1; i < instruction.operands.size(); ++i) {
    sources.push_back(instruction.operands[i].as(operation.result));
    sources.back().bits &= lowBits(32);
  }

  return [=, &operation](Wave &wave) {
    Sources whole, inputs;
    Lanes halves[2];
    for (size_t i = 0; i < sources.size(); ++i)
      wave.read(sources[i], whole[i]);
    for (int half : {0, 1}) {
      for (size_t i = 0; i < sources.size(); ++i) {
        int shift = width * (high[half] >> i & 1);
        u64 sign = u64(negated[half] >> i & 1) << (width - 1);
        for (int lane = 0; lane < WaveSize; ++lane)
          inputs[i][lane] = whole[i][lane] >> shift ^ sign;
      }
      if (isMove && half == 1)
        inputs[0] = inputs[1];
      operation.apply(halves[half], inputs);
    }
    for (int lane = 0; lane < WaveSize; ++lane)
      halves[0][lane] |= halves[1][lane] << width;
    wave.write(result, halves[0], wave.exec());
  };
}

} // namespace gfx942
