// Branches, calls and barriers.
#include "decode.h"

namespace sm_90 {

namespace {

using Wait = Paths::Wait;

Action fault(Instruction &in, const char *reason) {
  in.modifiers.clear();
  in.operands.clear();
  return [=](Warp &, Mask) { throw Fault(reason); };
}

/// The loader gives every external function but one the address 0.
Action callExternal(Instruction &in) {
  constexpr u64 AssertFail = 1; // as in src/sm_90/cubin.rs
  in.ignore({"NOINC"});
  return [callee = in.next(Operand::Register)](Warp &warp, Mask mask) {
    if (warp.read<u64>(callee)[std::countr_zero(mask)] == AssertFail)
      throw Fault("assertion failed");
    throw Fault("call of an external function");
  };
}

Action loadReturnAddress(Instruction &in) {
  Operand to = in.next(Operand::Register);
  Lanes<u64> addresses;
  addresses.fill(in.next(Operand::Label).value);
  return [=](Warp &warp, Mask mask) { warp.write(to, addresses, mask); };
}

/// For waits and fences: every instruction is complete before the next starts.
Action nothing(Instruction &in) {
  in.modifiers.clear();
  in.operands.clear();
  return [](Warp &, Mask) {};
}

/// Restricts an action to the lanes in which a further predicate holds.
Action conditional(const Operand &condition, Action action) {
  return [=](Warp &warp, Mask mask) {
    if ((mask &= warp.test(condition)))
      action(warp, mask);
  };
}

/// BRA.DIV jumps if some of the named lanes are elsewhere, BRA.CONV if none is.
Action branch(Instruction &in) {
  in.ignore({"U", "REL", "NOINC"});
  int divergent = in.takeOneOf({"CONV", "DIV"}, -1);
  Operand condition = in.optionalPredicate(), lanes{.inverted = true};
  if (divergent >= 0 && in.nextIs(Operand::Register))
    lanes = in.next();
  u32 target = in.next(Operand::Label).value;
  return conditional(condition, [=](Warp &warp, Mask mask) {
    Paths &paths = warp.paths;
    if (divergent < 0 || divergent == bool(warp.read<u32>(lanes)[0] &
                                           paths.live & ~paths.active))
      paths.jump(mask, target);
  });
}

/// Each lane goes to `base` plus its own register.
Action indirectJump(const Operand &from, u32 base) {
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> offsets = warp.read<u32>(from);
    int first = std::countr_zero(mask);
    while (mask) {
      // The first lane's group jumps last, since the warp follows it.
      u32 offset = offsets[first];
      forLanes(mask, [&](int lane) {
        offset = offsets[lane] == offsets[first] ? offset : offsets[lane];
      });
      Mask group = 0;
      forLanes(mask, [&](int lane) {
        group |= Mask(offsets[lane] == offset) << lane;
      });
      warp.paths.jump(group, base + offset);
      mask &= ~group;
    }
  };
}

int convergenceBarrier(Instruction &in) {
  std::string name = in.next(Operand::Name).name;
  if (name.size() < 2 || name[0] != 'B' || !isdigit(name[1]))
    throw Unsupported();
  return std::stoi(name.substr(1)) % 16;
}

Action convergence(Instruction &in) {
  Operand condition = in.optionalPredicate();
  int barrier = convergenceBarrier(in);
  if (in.opcode == "BSSY") {
    in.next(Operand::Label);
    return conditional(condition, [=](Warp &warp, Mask mask) {
      warp.paths.members[barrier] = mask;
    });
  }
  if (in.opcode == "BREAK")
    return conditional(condition, [=](Warp &warp, Mask mask) {
      warp.paths.members[barrier] &= ~mask;
    });
  return conditional(condition, [=](Warp &warp, Mask mask) {
    warp.paths.wait(mask, Wait::Convergence, barrier);
  });
}

Action synchronizeWarp(Instruction &in) {
  Operand lanes = in.take("ALL") ? Operand{.inverted = true} : in.next();
  if (in.take("COLLECTIVE"))
    in.next(Operand::Label);
  return [=](Warp &warp, Mask mask) {
    Lanes<u32> wanted = warp.read<u32>(lanes);
    forLanes(mask, [&](int lane) {
      if (Mask group = wanted[lane] & mask & warp.paths.active;
          group >> lane & 1)
        warp.paths.wait(group, Wait::Warp, wanted[lane]);
    });
  };
}

/// Only barriers for the whole block are known.
Action synchronizeBlock(Instruction &in) {
  in.ignore({"DEFER_BLOCKING"});
  bool reduces = in.requireOneOf({"SYNC", "RED"});
  int reduction = reduces ? in.requireOneOf({"POPC", "AND", "OR"}) : 0;
  in.next(); // the barrier's number
  Operand threads = in.nextIs(Operand::Register) ? in.next() : Operand{};
  return [=, vote = in.optionalPredicate()](Warp &warp, Mask mask) {
    if (warp.read<u32>(threads)[std::countr_zero(mask)] >> 16)
      throw Unsupported();
    warp.barrierReduction = reduction;
    warp.block.pendingVotes.cast += std::popcount(mask);
    warp.block.pendingVotes.inFavour += std::popcount(mask & warp.test(vote));
    warp.paths.wait(mask, Wait::Block);
  };
}

Action barrierResult(Instruction &in) {
  in.requireOneOf({"RESULT"});
  Operand count = in.next(), carried = in.optionalPredicate();
  return [=](Warp &warp, Mask mask) {
    auto [cast, inFavour] = warp.block.votes;
    Lanes<u32> values;
    values.fill(inFavour);
    warp.write(count, values, mask);
    warp.set(carried,
             -Mask(inFavour >= (warp.barrierReduction == 1 ? cast : 1)), mask);
  };
}

} // namespace

Action decodeControl(Instruction &in) {
  const std::string &opcode = in.opcode;
  if (opcode == "CALL" && in.take("ABS"))
    return callExternal(in);
  if (opcode == "LEPC")
    return loadReturnAddress(in);
  if (opcode == "BPT")
    return fault(in, "trap");
  if (opcode == "BRA" || opcode == "CALL") // the caller sets the return address
    return branch(in);
  if (opcode == "RET" && in.take("REL") && in.take("NODEC")) {
    Operand condition = in.optionalPredicate(), from = in.next();
    return conditional(condition,
                       indirectJump(from, in.next(Operand::Label).value));
  }
  if (opcode == "BRX" || opcode == "BRXU") {
    Operand from = in.next();
    i64 offset = in.next(Operand::Integer).value;
    return indirectJump(from, in.address + InstructionBytes + offset);
  }
  if (opcode == "EXIT")
    return conditional(in.optionalPredicate(),
                       [](Warp &warp, Mask mask) { warp.paths.exit(mask); });
  if (opcode == "BSSY" || opcode == "BSYNC" || opcode == "BREAK")
    return convergence(in);
  if (opcode == "WARPSYNC")
    return synchronizeWarp(in);
  if (opcode == "BAR")
    return synchronizeBlock(in);
  if (opcode == "B2R")
    return barrierResult(in);
  for (auto name : {"NOP", "YIELD", "DEPBAR", "LDGDEPBAR", "MEMBAR", "ERRBAR",
                    "CGAERRBAR", "CCTL", "ENDCOLLECTIVE", "PREEXIT", "ACQBULK"})
    if (opcode == name)
      return nothing(in);
  return {};
}

} // namespace sm_90
