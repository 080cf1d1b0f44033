// Loads, stores and atomics of global, flat, buffer, scratch and LDS memory.
#include "wave.h"

#include <algorithm>
#include <cstring>

namespace gfx942 {

namespace {

enum class Space { Global, Flat, Buffer, Scratch, Lds, Nowhere };

/// One lane's place in memory, whose space is neither Flat nor Buffer.
struct Place {
  Wave &wave;
  int lane;
  Space space;
  u64 address;

  u32 load(int size, Memory::Use use = Memory::Use::Read) const {
    u32 value = 0;
    report(size, false);
    if (space == Space::Global)
      wave.device.memory.read(address, &value, size, lane, use);
    else if (space != Space::Nowhere)
      copy(&value, onChip(size), size);
    return value;
  }

  void store(u32 value, int size, Memory::Use use = Memory::Use::Write) const {
    report(size, true);
    if (space == Space::Global)
      wave.device.memory.write(address, &value, size, lane, use);
    else if (space != Space::Nowhere)
      copy(onChip(size), &value, size);
    if (space == Space::Lds)
      wave.device.ldsWritten.set(address / LdsGranule);
  }

private:
  void report(int size, bool writes) const {
    if (wave.device.meter && space != Space::Nowhere)
      wave.device.meter->touch({space == Space::Global    ? Touch::Global
                                : space == Space::Scratch ? Touch::Scratch
                                                          : Touch::Lds,
                                lane, size, address, writes});
  }

  /// A constant size spares the common case a call.
  static void copy(void *to, const void *from, int size) {
    size == 4 ? memcpy(to, from, 4) : memcpy(to, from, size);
  }

  u8 *onChip(int size) const {
    if (space == Space::Lds) {
      if (address + size > wave.device.lds.size())
        throw Fault("LDS access out of bounds");
      return &wave.device.lds[address];
    }
    size_t perLane = wave.scratch.size() / WaveSize;
    if (address + size > perLane)
      throw Fault("scratch access out of bounds");
    return &wave.scratch[lane * perLane + address];
  }
};

/// The operands that make up an address, and those that are left.
struct Addressing {
  Space space;
  Operand perLane, base, bufferOffset, result;
  std::vector<Operand> data;

  Addressing(const Instruction &instruction, bool returns) {
    static const std::map<std::string, Space> spaces = {
        {"global", Space::Global},
        {"flat", Space::Flat},
        {"buffer", Space::Buffer},
        {"scratch", Space::Scratch},
        {"ds", Space::Lds}};
    space = spaces.at(instruction.words[0]);
    const auto &operands = instruction.operands;
    if (instruction.has("idxen") || instruction.has("lds") ||
        instruction.named("_lds_") || instruction.has("gds"))
      throw Unsupported();
    result = operands.at(0);
    if (space == Space::Buffer) {
      data = {operands[0]};
      perLane = operands.at(1);
      base = operands.at(2);
      bufferOffset = operands.at(3).as({});
      return;
    }
    perLane = operands.at(returns);
    data.assign(operands.begin() + returns + 1, operands.end());
    if (space == Space::Global || space == Space::Scratch) {
      base = operands.back();
      data.pop_back();
    }
  }

  Place place(Wave &wave, int lane, u64 laneAddress, i64 offset,
              int size) const {
    u64 start = wave.scalar(base), address = laneAddress + offset;
    switch (space) {
    case Space::Global:
      return {wave, lane, space, start + address};
    case Space::Buffer:
      if (start >> 48 & 0x3fff) // a stride
        throw Unsupported();
      // By the manual, the scalar offset takes no part in the range check (CDNA3
      // ISA, 9.1.5.1). The prover holds plans to the other reading as well.
      if (address + size > wave.scalars[base.first + 2])
        return {wave, lane, Space::Nowhere, 0};
      return {wave, lane, Space::Global,
              (start & lowBits(48)) + u32(wave.scalar(bufferOffset)) + address};
    case Space::Flat:
      // The space is chosen before the offset is added.
      if (laneAddress >> 32 == SharedAperture)
        return {wave, lane, Space::Lds, u32(address)};
      if (laneAddress >> 32 == PrivateAperture)
        return {wave, lane, Space::Scratch, u32(address)};
      return {wave, lane, Space::Global, address};
    default:
      return {wave, lane, space, u32(start + address)};
    }
  }
};

int transferSize(const Instruction &instruction) {
  static const std::map<std::string, int> sizes = {
      {"byte", 1},     {"ubyte", 1},   {"sbyte", 1}, {"short", 2},
      {"ushort", 2},   {"sshort", 2},  {"dword", 4}, {"dwordx2", 8},
      {"dwordx3", 12}, {"dwordx4", 16}};
  const std::string &type = instruction.words.at(2);
  return instruction.words[0] == "ds" ? std::stoi(type.substr(1)) / 8
                                      : sizes.at(type);
}

Action decodeTransfer(const Instruction &instruction, bool loads) {
  if (loads && instruction.named("d16"))
    throw Unsupported();
  Addressing addressing(instruction, loads);
  int size = transferSize(instruction), wordSize = std::min(size, 4),
      words = size / wordSize;
  int shift = instruction.named("d16_hi") ? 16 : 0;
  bool isSigned = instruction.named("_sbyte") || instruction.named("_sshort") ||
                  instruction.named("read_i");

  struct Word {
    i64 offset;
    int vectorRegister;
  };
  std::vector<i64> offsets = {instruction.number("offset")};
  if (instruction.words[1].contains('2')) {
    int unit = size * (instruction.named("st64") ? 64 : 1);
    offsets = {instruction.number("offset0") * unit,
               instruction.number("offset1") * unit};
  }
  std::vector<Word> moves;
  for (size_t part = 0; part < offsets.size(); ++part) {
    int first = loads ? addressing.result.first + part * words
                      : addressing.data.at(part).first;
    for (int word = 0; word < words; ++word)
      moves.push_back({offsets[part] + 4 * word, first + word});
  }

  return [=](Wave &wave) {
    Lanes addresses;
    wave.read(addressing.perLane, addresses);
    forEachLane(wave.exec(), [&](int lane) {
      for (auto [offset, vectorRegister] : moves) {
        Place place =
            addressing.place(wave, lane, addresses[lane], offset, wordSize);
        u32 &value = wave.vectors[vectorRegister][lane];
        wave.device.misaligned += (place.address & (wordSize - 1)) != 0;
        if (!loads)
          place.store(value >> shift, wordSize);
        else
          value = isSigned ? signExtend(place.load(wordSize), 8 * wordSize)
                           : place.load(wordSize);
      }
    });
  };
}

using Update = u64 (*)(u64 old, u64 data);

template <class T> Update arithmeticUpdate(const std::string &verb) {
  static const std::map<std::string, Update> updates = {
      {"add",
       [](u64 old, u64 data) {
         return toBits<T>(fromBits<T>(old) + fromBits<T>(data));
       }},
      {"min",
       [](u64 old, u64 data) {
         return fromBits<T>(data) < fromBits<T>(old) ? data : old;
       }},
      {"max", [](u64 old, u64 data) {
         return fromBits<T>(data) > fromBits<T>(old) ? data : old;
       }}};
  return updates.at(verb);
}

Update decodeUpdate(const Instruction &instruction, std::string verb,
                    bool wide) {
  auto swap = [](u64, u64 data) { return data; };
  static const std::map<std::string, Update> untyped = {
      {"swap", swap},
      {"wrxchg", swap},
      {"cmpswap", swap},
      {"cmpst", swap},
      {"sub", [](u64 old, u64 data) { return old - data; }},
      {"and", [](u64 old, u64 data) { return old & data; }},
      {"or", [](u64 old, u64 data) { return old | data; }},
      {"xor", [](u64 old, u64 data) { return old ^ data; }},
      {"inc", [](u64 old, u64 data) { return old >= data ? 0 : old + 1; }},
      {"dec", [](u64 old, u64 data) {
         return old == 0 || old > data ? data : old - 1;
       }}};
  if (untyped.contains(verb))
    return untyped.at(verb);
  if (instruction.words.back().starts_with('f'))
    return (wide ? arithmeticUpdate<f64> : arithmeticUpdate<f32>)(verb);
  bool isSigned =
      verb.starts_with('s') || instruction.words.back().starts_with('i');
  if (verb.size() == 4) // smin, umax and so on
    verb.erase(0, 1);
  return (!isSigned ? arithmeticUpdate<u64>
          : wide    ? arithmeticUpdate<i64>
                    : arithmeticUpdate<i32>)(verb);
}

Action decodeAtomic(const Instruction &instruction) {
  bool isLds = instruction.words[0] == "ds";
  bool returns = isLds ? instruction.named("_rtn_") : instruction.has("sc0");
  int words =
      instruction.name.ends_with("64") || instruction.name.ends_with("_x2") ? 2
                                                                            : 1;
  const std::string &verb = instruction.words.at(isLds ? 1 : 2);
  Update update = decodeUpdate(instruction, verb, words == 2);
  Addressing addressing(instruction, returns);
  Operand data = addressing.data.back(), result = addressing.result;
  data.count = result.count = words;
  bool compares = verb.starts_with("cmp");
  Operand expected = data;
  if (compares)
    expected.first = isLds ? addressing.data[0].first : data.first + words;

  return [=, offset = instruction.number("offset")](Wave &wave) {
    Lanes addresses, values, expectations, old = {};
    wave.read(addressing.perLane, addresses);
    wave.read(data, values);
    wave.read(expected, expectations);
    forEachLane(wave.exec(), [&](int lane) {
      auto place = [&](int word) {
        return addressing.place(wave, lane, addresses[lane], offset + 4 * word,
                                4);
      };
      for (int word = 0; word < words; ++word)
        old[lane] |= u64(place(word).load(4, Memory::Use::Unordered))
                     << 32 * word;
      if (compares && old[lane] != expectations[lane])
        return;
      u64 updated = update(old[lane], values[lane]);
      for (int word = 0; word < words; ++word)
        place(word).store(updated >> 32 * word, 4, Memory::Use::Unordered);
    });
    if (returns)
      wave.write(result, old, wave.exec());
  };
}

} // namespace

Action decodeAccess(const Instruction &instruction) {
  const std::string &verb = instruction.words.at(1);
  if (verb == "wbl2" || verb == "inv") // there are no caches
    return [](Wave &) {};
  if (verb == "load" || verb.starts_with("read"))
    return decodeTransfer(instruction, true);
  if (verb == "store" || verb.starts_with("write"))
    return decodeTransfer(instruction, false);
  return decodeAtomic(instruction);
}

} // namespace gfx942
