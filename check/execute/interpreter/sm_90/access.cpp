// Loads, stores and atomics.
#include "decode.h"
#include "device.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

namespace sm_90 {

namespace {

enum class Space { Generic, Global, Shared, Local };
using Use = Memory::Use;

Space spaceOf(u64 address) {
  return address >> 32 == SharedWindow  ? Space::Shared
         : address >> 32 == LocalWindow ? Space::Local
                                        : Space::Global;
}

/// The addresses of one instruction, and the way to what they hold.
class Access {
public:
  Access(Warp &warp, Mask mask, Space space, const Operand &operand, int size)
      : warp(warp), device(warp.block.device), space(space), size(size) {
    bool wide = space == Space::Generic || space == Space::Global;
    bool wideLanes = wide && operand.name != "U32";
    const auto &low = warp.rows[operand.index];
    const auto &high = warp.rows[Warp::after(operand, 1).index];
    u64 common = operand.value + warp.read<u64>({.index = operand.uniform})[0];
    for (int lane = 0; lane < WarpSize; ++lane) {
      u64 address =
          common + low[lane] + (wideLanes ? u64(high[lane]) << 32 : 0);
      // The instruction adds 24 bits. Above them is a block's place in a
      // cluster.
      addresses[lane] = wide ? address : address & 0xffffff;
    }
    device.localAccesses += spaceFor(std::countr_zero(mask)) == Space::Local;
  }

  Space spaceFor(int lane) const {
    return space == Space::Generic ? spaceOf(addresses[lane]) : space;
  }

  /// Aligns a lane's address, and returns the low bits that it had.
  int takeLowBits(int lane) {
    int low = addresses[lane] % size;
    addresses[lane] -= low;
    return low;
  }

  void load(int lane, void *to, Use use = Use::Read) {
    if (u8 *bytes = onChip(lane)) {
      memcpy(to, bytes, size);
      return;
    }
    for (int offset = 0; offset < size; offset += 4)
      device.memory.read(addresses[lane] + offset,
                         static_cast<u8 *>(to) + offset, std::min(size, 4),
                         lane, use);
    Device::Sector &sector = sectorFor(lane);
    if (std::exchange(sector.block, device.blocksStarted) !=
        device.blocksStarted)
      sector.warps = 0;
    warp.missed |= use != Use::Read || !(sector.warps >> warp.number & 1);
    sector.warps |= 1u << warp.number;
    sector.read = true;
  }

  void store(int lane, const void *from, Use use = Use::Write) {
    if (u8 *bytes = onChip(lane)) {
      memcpy(bytes, from, size);
      if (spaceFor(lane) == Space::Shared)
        device.sharedWritten.set(u32(addresses[lane]) / SharedGranule);
      return;
    }
    for (int offset = 0; offset < size; offset += 4)
      device.memory.write(addresses[lane] + offset,
                          static_cast<const u8 *>(from) + offset,
                          std::min(size, 4), lane, use);
    sectorFor(lane).written = true;
  }

private:
  /// Where a lane's bytes are, unless they are in global memory.
  u8 *onChip(int lane) {
    u64 offset = u32(addresses[lane]);
    if (offset & (size - 1))
      throw Fault("misaligned access");
    Space actual = spaceFor(lane);
    if (actual == Space::Global)
      return nullptr;
    if (actual == Space::Shared && offset + size <= warp.block.shared.size())
      return &warp.block.shared[offset];
    if (actual == Space::Local && offset + size <= warp.stackBytes)
      return &warp.stacks[lane * warp.stackBytes + offset];
    throw Fault("shared or local access out of bounds");
  }

  Device::Sector &sectorFor(int lane) {
    u64 number = addresses[lane] / SectorBytes;
    if (std::exchange(latestNumber, number) != number) {
      latest = &device.sectors[number];
      ++device.sectorRequests;
    }
    return *latest;
  }

  Warp &warp;
  Device &device;
  Space space;
  int size;
  Lanes<u64> addresses;
  u64 latestNumber = -1;
  Device::Sector *latest = nullptr;
};

Operand takeAddress(Instruction &in, Space space) {
  if (space == Space::Generic || space == Space::Global)
    in.requireOneOf({"E"}); // 64-bit addresses
  // Accesses happen one at a time, so orderings and cache policies mean
  // nothing.
  in.ignore({"CONSTANT", "STRONG", "CTA", "SM", "GPU", "SYS", "EF", "EL", "LU",
             "EU", "NA", "LTC64B", "LTC128B", "LTC256B", "BYPASS"});
  Operand address = in.next(Operand::Address);
  if (!address.name.empty() && address.name != "64" && address.name != "U32")
    throw Unsupported();
  return address;
}

struct Width {
  explicit Width(Instruction &in) {
    constexpr int sizes[] = {1, 1, 2, 2, 4, 8, 16};
    int choice = in.takeOneOf({"U8", "S8", "U16", "S16", "32", "64", "128"}, 4);
    bytes = sizes[choice];
    isSigned = choice == 1 || choice == 3;
  }
  explicit Width(int bytes) : bytes(bytes), isSigned(false) {}
  int words() const { return (bytes + 3) / 4; }
  int bytes;
  bool isSigned;
};

/// `fetch` fills the words of one lane.
template <class F>
void fill(Warp &warp, const Operand &to, Width width, Mask mask, F fetch) {
  Lanes<u32> rows[4] = {};
  forLanes(mask, [&](int lane) {
    u32 words[4] = {};
    fetch(lane, words);
    if (width.isSigned)
      words[0] = signExtend(words[0], 8 * width.bytes);
    for (int word = 0; word < 4; ++word)
      rows[word][lane] = words[word];
  });
  for (int word = 0; word < width.words(); ++word)
    warp.write(Warp::after(to, word), rows[word], mask);
}

Action load(Instruction &in, Space space) {
  Width width(in);
  Operand to = in.next(Operand::Register), address = takeAddress(in, space);
  return [=](Warp &warp, Mask mask) {
    Access access(warp, mask, space, address, width.bytes);
    fill(warp, to, width, mask,
         [&](int lane, u32 *words) { access.load(lane, words); });
  };
}

Action loadConstant(Instruction &in) {
  Width width(in);
  Operand to = in.next(Operand::Register), from = in.next(Operand::Constant);
  if (width.bytes > 8)
    throw Unsupported();
  if (from.index == ZeroRow && width.bytes == 4)
    return [=](Warp &warp, Mask mask) {
      warp.write(to, warp.read<u32>(from), mask);
    };
  if (from.index == ZeroRow && width.bytes == 8)
    return [=](Warp &warp, Mask mask) {
      warp.write(to, warp.read<u64>(from), mask);
    };
  return [=](Warp &warp, Mask mask) {
    fill(warp, to, width, mask, [&](int lane, u32 *words) {
      u32 offset =
          from.value + warp.rows[from.index][lane] + warp.rows[from.uniform][0];
      u64 value = warp.block.device.constant(from.bank, offset, width.bytes);
      memcpy(words, &value, sizeof value);
    });
  };
}

Action store(Instruction &in, Space space) {
  Width width(in);
  Operand address = takeAddress(in, space), from = in.next(Operand::Register);
  return [=](Warp &warp, Mask mask) {
    Access access(warp, mask, space, address, width.bytes);
    forLanes(mask, [&](int lane) {
      u32 words[4] = {};
      for (int word = 0; word < width.words() && from.index != ZeroRow; ++word)
        words[word] = warp.rows[from.index + word][lane];
      access.store(lane, words);
    });
  };
}

/// LDGSTS copies from global to shared memory, or writes zeros if its predicate
/// fails. With ZFILL, the source's low bits say how many last bytes are zero.
Action copyToShared(Instruction &in) {
  int size = Width(in).bytes;
  bool endsInZeros = in.take("ZFILL");
  Operand to = takeAddress(in, Space::Shared);
  Operand from = takeAddress(in, Space::Global), reads = in.optionalPredicate();
  return [=](Warp &warp, Mask mask) {
    Access source(warp, mask, Space::Global, from, size);
    Access target(warp, mask, Space::Shared, to, size);
    forLanes(mask, [&](int lane) {
      u8 bytes[16] = {};
      int zeros = endsInZeros ? source.takeLowBits(lane) : 0;
      if (warp.test(reads) >> lane & 1)
        source.load(lane, bytes);
      memset(bytes + size - zeros, 0, zeros);
      target.store(lane, bytes);
    });
  };
}

/// LDSM and STSM move up to four 8 x 8 matrices of 16-bit elements. Eight lanes
/// give the addresses of a matrix's rows, and every lane holds two elements.
Action moveMatrices(Instruction &in, bool loads) {
  in.requireOneOf({"16"});
  bool transposes = in.requireOneOf({"M88", "MT88"});
  int count = 1 << in.takeOneOf({"1", "2", "4"}, 0);
  Operand first = loads ? in.next(Operand::Register) : Operand{};
  Operand address = takeAddress(in, Space::Shared);
  if (!loads)
    first = in.next(Operand::Register);
  return [=](Warp &warp, Mask mask) {
    if (mask != ~0u)
      throw Fault("a matrix is moved by part of a warp");
    Access access(warp, mask, Space::Shared, address, 16);
    for (int matrix = 0; matrix < count; ++matrix) {
      Operand held = Warp::after(first, matrix);
      Lanes<u32> words = warp.read<u32>(held);
      if (loads)
        for (int row = 0; row < 8; ++row)
          access.load(8 * matrix + row, &words[4 * row]);
      if (transposes)
        words = transposed(words);
      if (loads)
        warp.write(held, words, mask);
      else
        for (int row = 0; row < 8; ++row)
          access.store(8 * matrix + row, &words[4 * row]);
    }
  };
}

/// An atomic operation on each element of a vector of floats.
struct VectorUpdate {
  enum Format { F32, F16, BF16 } format;
  int bytes;
  enum Kind { Add, Min, Max } kind;

  static std::optional<VectorUpdate> take(Instruction &in) {
    int type = in.takeOneOf({"", "F32x2", "F32x4", "F16x2", "F16x4", "F16x8",
                             "BF16x2", "BF16x4", "BF16x8"},
                            -1);
    if (type < 0)
      return {};
    in.ignore({"FTZ", "RN"});
    return VectorUpdate{Format(type / 3), 4 << type % 3,
                        Kind(in.requireOneOf({"ADD", "MIN", "MAX"}))};
  }

  f64 combine(f64 a, f64 b) const {
    return kind == Add   ? a + b
           : kind == Min ? std::fmin(a, b)
                         : std::fmax(a, b);
  }

  u32 operator()(u32 old, u32 value) const {
    if (format == F32)
      return toBits(flushed(
          combine(flushed(fromBits<f32>(old)), flushed(fromBits<f32>(value)))));
    auto half = [&, brain = format == BF16](int shift) {
      f64 result = combine(fromHalf(old >> shift, brain),
                           fromHalf(value >> shift, brain));
      return u32(toHalf(result, brain)) << shift;
    };
    return half(0) | half(16);
  }
};

Action vectorAtomic(Instruction &in, Space space, bool returns,
                    VectorUpdate update) {
  Operand done = in.optionalPredicate(), to = returns ? in.next() : Operand{};
  Operand address = takeAddress(in, space), from = in.next(Operand::Register);
  return [=](Warp &warp, Mask mask) {
    Access access(warp, mask, space, address, update.bytes);
    fill(warp, to, Width(update.bytes), mask, [&](int lane, u32 *old) {
      u32 updated[4];
      access.load(lane, old, Use::Unordered);
      for (int word = 0; word < update.bytes / 4; ++word)
        updated[word] =
            update(old[word], warp.rows[Warp::after(from, word).index][lane]);
      access.store(lane, updated, Use::Unordered);
    });
    warp.set(done, ~0u, mask);
  };
}

struct Update {
  enum Kind {
    Add,
    Min,
    Max,
    Inc,
    Dec,
    And,
    Or,
    Xor,
    Exchange,
    Swap,
    TrySwap,
    Count
  };
  enum Type { U32, S32, U64, S64, F32, F64 };

  explicit Update(Instruction &in) {
    bool counts = in.take("POPC");
    kind = Kind(in.requireOneOf({"ADD", "MIN", "MAX", "INC", "DEC", "AND", "OR",
                                 "XOR", "EXCH", "CAS", "CAST"}));
    kind = counts && kind == Inc ? Count : kind;
    type = Type(in.takeOneOf({"32", "S32", "64", "S64", "F32", "F64"}, U32));
    in.ignore({"FTZ", "RN", "SPIN"});
    if (type >= F32 && kind != Add)
      throw Unsupported();
  }

  int bytes() const {
    return type == U64 || type == S64 || type == F64 ? 8 : 4;
  }

  u64 operator()(u64 old, u64 value, u64 replacement) const {
    if (type == F32)
      return toBits(
          flushed(flushed(fromBits<f32>(old)) + flushed(fromBits<f32>(value))));
    if (type == F64)
      return toBits(fromBits<f64>(old) + fromBits<f64>(value));
    u64 bias = type == S32 ? 1u << 31 : type == S64 ? 1ull << 63 : 0;
    switch (kind) {
    case Add:
      return old + value;
    case Min:
      return (old ^ bias) < (value ^ bias) ? old : value;
    case Max:
      return (old ^ bias) < (value ^ bias) ? value : old;
    case Inc:
      return old >= value ? 0 : old + 1;
    case Dec:
      return old == 0 || old > value ? value : old - 1;
    case And:
      return old & value;
    case Or:
      return old | value;
    case Xor:
      return old ^ value;
    case Exchange:
      return value;
    case Swap:
    case TrySwap:
      return old == value ? replacement : old;
    case Count:
      break;
    }
    return old + 1;
  }

  Kind kind;
  Type type;
};

Action atomic(Instruction &in, Space space, bool returns) {
  if (auto update = VectorUpdate::take(in))
    return vectorAtomic(in, space, returns, *update);
  Update update(in);
  Operand done = in.optionalPredicate(), to = returns ? in.next() : Operand{};
  Operand address = takeAddress(in, space);
  Operand first = update.kind == Update::Count ? Operand{} : in.next();
  bool swaps = update.kind == Update::Swap || update.kind == Update::TrySwap;
  Operand second = swaps ? in.next() : Operand{};
  return [=](Warp &warp, Mask mask) {
    Access access(warp, mask, space, address, update.bytes());
    Lanes<u64> values = warp.read<u64>(first), others = warp.read<u64>(second);
    Lanes<u64> results{};
    forLanes(mask, [&](int lane) {
      u64 old = 0, value = values[lane] & lowBits(8 * update.bytes());
      access.load(lane, &old, Use::Unordered);
      u64 updated = update(old, value, others[lane]);
      access.store(lane, &updated, Use::Unordered);
      results[lane] = update.kind == Update::TrySwap ? old == value : old;
    });
    if (update.bytes() == 8 && update.kind != Update::TrySwap)
      warp.write(to, results, mask);
    else
      warp.write(to, each([](u64 x) { return u32(x); }, results), mask);
    warp.set(done, ~0u, mask);
  };
}

Action querySpace(Instruction &in) {
  Space wanted = Space(1 + in.requireOneOf({"G", "S", "L"}));
  Operand result = in.optionalPredicate();
  if (in.next(Operand::Register).index != ZeroRow)
    throw Unsupported();
  return [=, address = takeAddress(in, Space::Generic)](Warp &warp, Mask mask) {
    Access access(warp, mask, Space::Generic, address, 1);
    Mask matches = 0;
    forLanes(mask, [&](int lane) {
      matches |= Mask(access.spaceFor(lane) == wanted) << lane;
    });
    warp.set(result, matches, mask);
  };
}

} // namespace

Action decodeAccess(Instruction &in) {
  if (in.opcode == "LDC")
    return loadConstant(in);
  if (in.opcode == "LDSM" || in.opcode == "STSM")
    return moveMatrices(in, in.opcode == "LDSM");
  if (in.opcode == "LDGSTS")
    return copyToShared(in);
  if (in.opcode == "QSPC")
    return querySpace(in);
  const std::pair<std::string, Space> suffixes[] = {{"", Space::Generic},
                                                    {"G", Space::Global},
                                                    {"S", Space::Shared},
                                                    {"L", Space::Local}};
  for (auto [suffix, space] : suffixes) {
    if (in.opcode == "LD" + suffix)
      return load(in, space);
    if (in.opcode == "ST" + suffix)
      return store(in, space);
    if (in.opcode == "ATOM" + suffix || in.opcode == "RED" + suffix)
      return atomic(in, space, in.opcode.starts_with("ATOM"));
  }
  return {};
}

} // namespace sm_90
