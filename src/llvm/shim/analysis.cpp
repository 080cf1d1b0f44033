// LLVM's analyses, and its remarks.

#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gepsink;

// LLVM 14 lacks this variable, and must get far enough to be refused by name.
asm(".weak _ZN4llvm22UniformityInfoAnalysis3KeyE");

namespace {

struct BlockInfo {
  BasicBlock *Dominator;
  BasicBlock *PostDominator;
  // Of the innermost loop that holds the block, and of the one around that.
  BasicBlock *Header;
  BasicBlock *OuterHeader;
  uint32_t SubtreeStart;
  uint32_t SubtreeEnd;
};

// A sign-extended number of 128 bits.
struct Wide {
  uint64_t Low;
  uint64_t High;

  static Wide of(const APInt &Value) {
    APInt Bits = Value.sext(128);
    return {Bits.extractBitsAsZExtValue(64, 0),
            Bits.extractBitsAsZExtValue(64, 64)};
  }
};

struct RawFacts {
  Wide Zeros;
  Wide Min;
  Wide Max;
};

template <class Analysis> auto &get(Run *R) {
  return R->Analyses.getResult<Analysis>(R->F);
}

// The most that V can be, if it is a thread's id or a block's extent. Before
// LLVM 21 these intrinsics are not all declared with their ranges, which are
// those of LLVM 22's IntrinsicsAMDGPU.td and IntrinsicsNVVM.td.
std::optional<uint64_t> threadBound(Value *V) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  if (LLVM_VERSION_MAJOR > 21 || !Call || !V->getType()->isIntegerTy(32))
    return std::nullopt;
  StringRef Name = Call->getCalledFunction()->getName();
  if (Name.starts_with("llvm.amdgcn.workitem.id.") ||
      Name.starts_with("llvm.nvvm.read.ptx.sreg.tid."))
    return 1023;
  if (Name.starts_with("llvm.nvvm.read.ptx.sreg.ntid."))
    return 1024;
  return std::nullopt;
}

template <class Info> bool isDivergent(const Info &Lanes, const Value *V) {
  if constexpr (GEPSINK_HAS(Info,
                            isDivergentAtDef(static_cast<Value *>(nullptr))))
    return Lanes.isDivergentAtDef(V);
  else
    return Lanes.isDivergent(V);
}

// LLVM 23 wants a query.
template <class Query> ConstantRange signedRange(Value *V, const Query &Asked) {
  auto With = [](Value *V, auto &&...Rest) -> decltype(computeConstantRange(
                                               V, true, Rest...)) {
    return computeConstantRange(V, true, Rest...);
  };
  if constexpr (std::is_invocable_v<decltype(With), Value *, const Query &>)
    return With(V, Asked);
  else
    return With(V);
}

} // namespace

extern "C" {

Function *gepsink_function(Run *R) { return &R->F; }

Text gepsink_processor(Run *R) {
  Attribute Processor = R->F.getFnAttribute("target-cpu");
  if (Processor.isValid() || !R->Machine)
    return Text::of(Processor.getValueAsString());
  return Text::of(R->Machine->getTargetCPU());
}

void gepsink_block_info(Run *R, BasicBlock *Block, BlockInfo *Info) {
  DominatorTree &Tree = get<DominatorTreeAnalysis>(R);
  Tree.updateDFSNumbers();
  *Info = {};
  if (DomTreeNode *Node = Tree.getNode(Block)) {
    Info->Dominator = Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
    Info->SubtreeStart = Node->getDFSNumIn();
    Info->SubtreeEnd = Node->getDFSNumOut();
  }
  DomTreeNode *Below = get<PostDominatorTreeAnalysis>(R).getNode(Block);
  if (Below && Below->getIDom())
    Info->PostDominator = Below->getIDom()->getBlock();
  if (Loop *Inner = get<LoopAnalysis>(R).getLoopFor(Block)) {
    Info->Header = Inner->getHeader();
    if (Loop *Outer = Inner->getParentLoop())
      Info->OuterHeader = Outer->getHeader();
  }
}

// How often a loop's header runs each time that the loop is entered: exactly,
// and at most. Zero if that is not known.
void gepsink_trips(Run *R, BasicBlock *Header, uint32_t *Exact,
                   uint32_t *Most) {
  Loop *Asked = get<LoopAnalysis>(R).getLoopFor(Header);
  ScalarEvolution &Evolution = get<ScalarEvolutionAnalysis>(R);
  *Exact = Evolution.getSmallConstantTripCount(Asked);
  *Most = Evolution.getSmallConstantMaxTripCount(Asked);
}

bool gepsink_is_divergent(Run *R, Value *V) {
  return isDivergent(get<UniformityInfoAnalysis>(R), V);
}

void gepsink_constant_value(ConstantInt *Constant, Wide *Result) {
  *Result = Wide::of(Constant->getValue());
}

// Neither assumptions nor branch conditions are used, so the facts hold
// wherever the value is used.
void gepsink_facts(Run *R, Value *V, RawFacts *Result) {
  const DataLayout &Layout = R->F.getParent()->getDataLayout();
  KnownBits Known = computeKnownBits(V, Layout);
  // Bits conflict in a value that is always poison.
  if (Known.hasConflict())
    Known.resetAll();
  std::optional<uint64_t> Most = threadBound(V);
  if (Most)
    Known.Zero |= ~Known.One & APInt::getBitsSetFrom(32, Log2_64(*Most) + 1);
  ConstantRange Range = ConstantRange::fromKnownBits(Known, true);
  if (Most && Range.getSignedMin().ule(*Most))
    Range = Range.intersectWith({APInt(32, 0), APInt(32, *Most + 1)});
  ConstantRange Both = Range.intersectWith(
      signedRange(V, SimplifyQuery(Layout)), ConstantRange::Signed);
  if (!Both.isEmptySet() && !Both.isSignWrappedSet())
    Range = Both;
  *Result = {Wide::of(Known.Zero), Wide::of(Range.getSignedMin()),
             Wide::of(Range.getSignedMax())};
}

// At may be null.
bool gepsink_is_defined(Run *R, Value *V, Instruction *At) {
  return isGuaranteedNotToBeUndefOrPoison(V, nullptr, At,
                                          &get<DominatorTreeAnalysis>(R));
}

bool gepsink_is_legal_offset(Run *R, Type *Accessed, unsigned Space,
                             int64_t Offset) {
  return get<TargetIRAnalysis>(R).isLegalAddressingMode(Accessed, nullptr,
                                                        Offset, true, 0, Space);
}

uint64_t gepsink_alignment(Run *R, Value *V) {
  if (isa<GlobalVariable>(V))
    return V->getPointerAlignment(R->F.getParent()->getDataLayout()).value();
  return getLoadStoreAlignment(V).value();
}

bool gepsink_can_raise_alignment(GlobalVariable *Variable) {
  return Variable->canIncreaseAlignment() && !Variable->isAbsoluteSymbolRef();
}

bool gepsink_is_noop_cast(Run *R, unsigned From, unsigned To) {
  return get<TargetIRAnalysis>(R).isNoopAddrSpaceCast(From, To);
}

bool gepsink_wants_remarks(Run *R) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(R->F, "gepsink");
}

bool gepsink_wants_missed_remarks(Run *R) {
  LLVMContext &Context = R->F.getContext();
  return Context.getLLVMRemarkStreamer() ||
         Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled("gepsink");
}

// At is null for a remark on the whole function. Name must be static.
void gepsink_remark(Run *R, bool Missed, Text Name, Instruction *At,
                    Text Message) {
  auto Emit = [&](auto Remark) {
    OptimizationRemarkEmitter(&R->F, nullptr).emit(Remark << Message.ref());
  };
  DiagnosticLocation Where = R->F.getSubprogram();
  if (At && At->getDebugLoc())
    Where = At->getDebugLoc();
  BasicBlock *Block = At ? At->getParent() : &R->F.getEntryBlock();
  if (Missed)
    Emit(OptimizationRemarkMissed("gepsink", Name.ref(), Where, Block));
  else
    Emit(OptimizationRemark("gepsink", Name.ref(), Where, Block));
}

void gepsink_warn(Run *R, Text Message) {
  R->F.getContext().diagnose(DiagnosticInfoOptimizationFailure(
      R->F, R->F.getSubprogram(), Message.ref()));
}

void gepsink_error(Run *R, Text Message) {
  R->F.getContext().emitError(Message.ref());
}
}
