// The single-block MFMA instructions that accumulate in fp32.
#include "wave.h"

#include <cstring>

namespace gfx942 {

namespace {

constexpr int MaxSize = 32, MaxDepth = 16;
using Matrix = f32[MaxDepth][MaxSize];

struct Shape {
  int size, depth, elementWidth;
  f32 (*widen)(u32 bits);

  void read(const Wave &wave, const Operand &operand, Matrix &matrix) const {
    int perLane = depth * size / WaveSize;
    for (int k = 0; k < depth; ++k) {
      int bit = k % perLane * elementWidth;
      const u32 *lanes =
          wave.vectors[operand.first + bit / 32] + size * (k / perLane);
      for (int i = 0; i < size; ++i)
        matrix[k][i] = widen(lanes[i] >> bit % 32);
    }
  }
};

} // namespace

Action decodeMatrix(const Instruction &instruction) {
  static const std::map<std::string, f32 (*)(u32)> formats = {
      {"f32", [](u32 bits) { return fromBits<f32>(bits); }},
      {"xf32", [](u32 bits) { return fromBits<f32>(bits & ~0x1fffu); }},
      {"bf16", [](u32 bits) { return fromBits<f32>(bits << 16); }},
      {"f16", [](u32 bits) { return f32(fromBits<f16>(bits)); }}};
  const auto &words = instruction.words;
  if (words.size() != 5 || words[2] != "f32" || !instruction.modifiers.empty())
    throw Unsupported();
  Shape shape = {std::stoi(words[3]),
                 std::stoi(words[3].substr(words[3].rfind('x') + 1)),
                 words[4].ends_with("16") ? 16 : 32, formats.at(words[4])};
  Operand addend = instruction.operands.at(3).as({32, true});

  return [=, operands = instruction.operands](Wave &wave) {
    Matrix left, right;
    shape.read(wave, operands[1], left);
    shape.read(wave, operands[2], right);
    u32 product[16][WaveSize];
    for (int word = 0; word < operands[0].count; ++word)
      for (int firstLane = 0; firstLane < WaveSize; firstLane += shape.size) {
        int row = word / 4 * 8 + firstLane / shape.size * 4 + word % 4;
        f32 sums[MaxSize];
        for (int column = 0; column < shape.size; ++column)
          sums[column] = fromBits<f32>(
              addend.kind == Operand::Vector
                  ? wave.vectors[addend.first + word][firstLane + column]
                  : wave.scalar(addend));
        for (int k = 0; k < shape.depth; ++k)
          for (int column = 0; column < shape.size; ++column)
            sums[column] += left[k][row] * right[k][column];
        for (int column = 0; column < shape.size; ++column)
          product[word][firstLane + column] = toBits(sums[column]);
      }
    memcpy(wave.vectors[operands[0].first], product,
           operands[0].count * sizeof product[0]);
  };
}

} // namespace gfx942
