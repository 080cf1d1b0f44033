#include "timing.h"

#include <algorithm>

namespace sm_90 {

namespace {

// Cycles. These are round figures near published measurements of the H100.
constexpr int MissLatency = 500, HitLatency = 32, SpecialLatency = 20;
/// Until an instruction with a scoreboard has read its registers.
constexpr int OperandLatency = 8;

} // namespace

// The pipes and their cycles are those by which ptxas schedules: they are the
// least stall counts that it leaves between two instructions.
Timing timingOf(const Instruction &instruction) {
  const std::string &opcode = instruction.opcode;
  auto isOneOf = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, opcode) != 0;
  };
  auto has = [&](std::string_view modifier) {
    return std::ranges::count(instruction.modifiers, modifier) != 0;
  };
  if (opcode.starts_with('U') || isOneOf({"S2UR", "R2UR", "VOTEU"}))
    return {Unit::Uniform, 0, SpecialLatency};
  if (isOneOf({"IMAD", "VIADD", "IDP"}))
    return {Unit::Imad, has("WIDE") || has("HI") ? 4 : 2};
  if (isOneOf({"IADD3", "LEA", "ISETP", "IABS", "IMNMX", "VIMNMX", "VIMNMX3",
               "VIADDMNMX", "MOV", "SEL", "LOP3", "PLOP3", "SHF", "PRMT",
               "SGXT", "BMSK", "P2R", "R2P", "CS2R"}))
    return {Unit::IntegerAlu, 2};
  if (isOneOf({"FSETP", "FSET", "FSEL", "FMNMX", "I2FP", "F2FP"}))
    return {Unit::FloatAlu, 2};
  if (isOneOf({"FADD", "FMUL", "FFMA", "DADD", "DMUL", "DFMA", "DSETP"}) ||
      opcode.starts_with('H'))
    return {Unit::Float, 0, SpecialLatency};
  if (isOneOf(
          {"MUFU", "I2F", "F2I", "F2F", "FRND", "FCHK", "POPC", "FLO", "BREV"}))
    return {Unit::Special, 0, SpecialLatency};
  if (opcode == "LDC")
    return {Unit::Constant, 0, HitLatency};
  if (isOneOf({"LDG", "STG", "ATOMG", "REDG", "LD", "ST", "ATOM", "RED"}))
    return {Unit::Global, 0, HitLatency};
  if (opcode == "LDGSTS")
    return {Unit::Global, 0, HitLatency, Timing::Copies};
  if (opcode == "LDGDEPBAR")
    return {Unit::Other, 0, SpecialLatency, Timing::EndsGroup};
  if (const auto &operands = instruction.operands;
      opcode == "DEPBAR" && operands.size() > 1 && operands[0].name == "SB0")
    return {Unit::Other, 0, 0, Timing::Waits, size_t(operands[1].value)};
  if (isOneOf({"LDS", "STS", "ATOMS", "LDSM", "STSM"}))
    return {Unit::Shared, 0, HitLatency};
  if (isOneOf({"LDL", "STL"}))
    return {Unit::Local, 0, HitLatency};
  return {Unit::Other, 0, SpecialLatency};
}

void Clock::advance(const Control &control, const Timing &timing, bool missed) {
  for (int mask = control.waitMask; mask; mask &= mask - 1)
    now = std::max(now, released[std::countr_zero(unsigned(mask))]);
  if (timing.role == Timing::Waits)
    for (; groups.size() > timing.groupsLeft; groups.pop_front())
      now = std::max(now, groups.front());
  u64 done = now + (missed ? MissLatency : timing.latency);
  if (timing.role == Timing::Copies)
    latestCopy = std::max(latestCopy, done);
  if (timing.role == Timing::EndsGroup)
    groups.push_back(done = std::max(done, latestCopy));
  if (timing.unit == Unit::Global &&
      control.writeScoreboard != Control::NoScoreboard)
    done = latestLoad = std::max(done, latestLoad); // loads return in order
  u64 &written = released[control.writeScoreboard];
  written = std::max(written, done);
  u64 &read = released[control.readScoreboard];
  read = std::max(read, now + OperandLatency);
  now += std::max(control.stall, 1);
}

} // namespace sm_90
