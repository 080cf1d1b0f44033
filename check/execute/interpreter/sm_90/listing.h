// Instructions, as `nvdisasm -hex` prints them.
#pragma once

#include "bits.h"

#include <string>
#include <vector>

namespace sm_90 {

constexpr int InstructionBytes = 16;

/// Rows of the register file: R0 to R254, RZ or URZ, then UR0 to UR62.
constexpr int ZeroRow = 255, FirstUniformRow = 256, RowCount = 324;
/// Predicates: P0 to P6, PT or UPT, then UP0 to UP6.
constexpr int TruePredicate = 7, FirstUniformPredicate = 8, PredicateCount = 16;

struct Operand {
  enum Kind : u8 {
    Register,
    Predicate,
    Integer,
    Real,     // `value` is the 32 bits that the encoding holds
    Constant, // c[bank][index + uniform + value]
    Address,  // [index + uniform + value]
    Label,
    Name
  };
  Kind kind = Register;
  bool negated = false, absolute = false, inverted = false;
  int index = ZeroRow, uniform = ZeroRow, bank = 0;
  i64 value = 0;
  std::string name; // of a Name, or what follows a register's dot
};

/// What the compiler tells the warp scheduler about an instruction.
struct Control {
  static constexpr int NoScoreboard = 7;
  int stall, writeScoreboard, readScoreboard, waitMask;
};

/// Decoding consumes modifiers and operands, so that any that it does not know
/// are left over.
struct Instruction {
  u32 address = 0;
  std::string text, opcode;
  std::vector<std::string> modifiers;
  Operand guard{.kind = Operand::Predicate, .index = TruePredicate};
  std::vector<Operand> operands;
  Control control{};
  bool inLibrary = false; // in one of ptxas's own subroutines

  bool take(std::string_view modifier);
  /// The position among `choices` of the modifier that is there, or `absent`.
  int takeOneOf(std::initializer_list<std::string_view> choices, int absent);
  int requireOneOf(std::initializer_list<std::string_view> choices);
  void ignore(std::initializer_list<std::string_view> harmless);

  bool nextIs(Operand::Kind kind) const;
  /// A register or an immediate with no suffix, or a predicate.
  Operand next();
  Operand next(Operand::Kind kind);
  Operand nextWithSuffix();
  /// nvdisasm leaves out some predicates when they are PT.
  Operand optionalPredicate();
};

std::vector<Instruction> parseListing(const std::string &listing);

} // namespace sm_90
