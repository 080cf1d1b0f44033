// Instructions as `llvm-objdump -d` prints them.
#pragma once

#include "bits.h"

#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gfx942 {

constexpr int Vcc = 106, M0 = 124, Exec = 126;
constexpr int FirstAccumulator = 256;
/// The high halves of flat addresses that mean LDS and scratch.
constexpr u64 SharedAperture = 0x7ff1, PrivateAperture = 0x7ff2;

/// How an instruction reads an operand, or what it produces.
struct Type {
  int width = 32;
  bool isFloat = false;
};

struct Operand {
  enum Kind { Constant, Scalar, Vector, Scc } kind = Constant;
  int first = 0, count = 1; // registers
  u64 bits = 0;
  std::optional<f64> inlineFloat;
  bool isLiteral = false, negate = false, absolute = false, extendSign = false;

  /// The bits of a constant depend on the type as which it is read.
  Operand as(Type type) const;
};

struct Instruction {
  std::string text;
  std::string name;               // without _e32, _e64, _sdwa or _dpp
  std::vector<std::string> words; // the name, split at underscores
  std::vector<Operand> operands;
  std::map<std::string, std::string> modifiers;
  u64 address = 0;
  u32 encoding[2] = {};

  bool named(const char *part) const { return name.contains(part); }
  bool has(const char *modifier) const { return modifiers.contains(modifier); }
  /// The value of a modifier such as offset:16, or 0.
  i64 number(const char *modifier) const;
  /// A modifier such as op_sel:[0,1] as a mask.
  int flags(const char *modifier, int fallback = 0) const;
};

std::vector<Instruction> parseListing(std::istream &listing);

} // namespace gfx942
