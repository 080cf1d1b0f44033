// Edits of the control flow: a second version of a kernel, and a trap.

#include "shim.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gepsink;

namespace {

constexpr unsigned KernelArgumentSpace = 4;
// A longer chain of GEPs is not followed.
constexpr unsigned MaxSteps = 16;
// HSA's dispatch packet has 64, and its implicit arguments have this many or
// more (getImplicitArgNumBytes, in LLVM's AMDGPUSubtarget.cpp).
constexpr uint64_t LaunchRecordBytes = 56;

bool isIntrinsicOf(Value *V, ArrayRef<StringRef> Families) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && Call->arg_empty() && any_of(Families, [&](StringRef Family) {
           return Call->getCalledFunction()->getName().starts_with(Family);
         });
}

// How many bytes at Base can be read from the start, and never change.
uint64_t constantBytes(Value *Base, const DataLayout &Layout) {
  if (isIntrinsicOf(
          Base, {"llvm.amdgcn.implicitarg.ptr", "llvm.amdgcn.dispatch.ptr"}))
    return LaunchRecordBytes;
  auto *Parameter = dyn_cast<Argument>(Base);
  if (!Parameter)
    return 0;
  bool IsConstant =
      Parameter->hasByRefAttr()
          ? Base->getType()->getPointerAddressSpace() == KernelArgumentSpace
          : Parameter->hasByValAttr() && Parameter->onlyReadsMemory();
  return IsConstant
             ? Layout.getTypeStoreSize(Parameter->getPointeeInMemoryValueType())
             : uint64_t(0);
}

} // namespace

extern "C" {

// The function must be a kernel. A load's address is a chain of constant GEPs.
bool gepsink_is_launch_constant(Run *R, Value *V) {
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return isa<Argument>(V) ||
           isIntrinsicOf(V, {"llvm.amdgcn.workgroup.id.",
                             "llvm.nvvm.read.ptx.sreg.ctaid.",
                             "llvm.nvvm.read.ptx.sreg.ntid.",
                             "llvm.nvvm.read.ptx.sreg.nctaid."});
  if (!Load->isSimple() || !Load->getType()->isIntOrPtrTy())
    return false;
  const DataLayout &Layout = R->F.getParent()->getDataLayout();
  Value *Base = Load->getPointerOperand();
  APInt Offset(Layout.getIndexTypeSizeInBits(Base->getType()), 0);
  unsigned Steps = 0;
  while (auto *Gep = dyn_cast<GetElementPtrInst>(Base)) {
    if (++Steps > MaxSteps || !Gep->accumulateConstantOffset(Layout, Offset))
      return false;
    Base = Gep->getPointerOperand();
  }
  uint64_t Bytes = constantBytes(Base, Layout);
  uint64_t Size = Layout.getTypeStoreSize(Load->getType());
  return Size <= Bytes && Offset.ule(Bytes - Size);
}

struct Variable {
  uint64_t Bytes, Alignment;
  bool IsWritten;
};

// A static alloca, or an argument that is passed in memory.
Variable gepsink_variable(Run *R, Value *V) {
  const DataLayout &Layout = R->F.getParent()->getDataLayout();
  if (auto *Own = dyn_cast<AllocaInst>(V)) {
    auto Size = Own->getAllocationSize(Layout);
    bool IsFixed = Own->isStaticAlloca() && Size && !Size->isScalable();
    return {IsFixed ? Size->getFixedValue() : 0, Own->getAlign().value(), true};
  }
  auto *Parameter = dyn_cast<Argument>(V);
  bool IsConstant = Parameter && constantBytes(Parameter, Layout) > 0;
  if (!IsConstant && !(Parameter && Parameter->hasByValAttr()))
    return {};
  return {Layout.getTypeStoreSize(Parameter->getPointeeInMemoryValueType()),
          Parameter->getParamAlign().valueOrOne().value(), !IsConstant};
}

// A token can't be told from its copy. A shader's arguments differ between
// lanes, and its entry may have to set their mask.
bool gepsink_can_be_copied(Run *R) {
  return R->F.getCallingConv() != CallingConv::AMDGPU_CS &&
         none_of(R->F, [](BasicBlock &B) { return B.hasAddressTaken(); }) &&
         none_of(instructions(R->F), [](Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           return I.getType()->isTokenTy() || isa<CallBrInst>(I) ||
                  (Call && Call->cannotDuplicate());
         });
}

// The call of an intrinsic that can run anywhere may keep the mark of a
// function that it stands for. NVPTX's matrix instructions lack theirs, though
// all lanes of a warp must run the same one (PTX ISA, "aligned"). Threads that
// wait for each other in memory need the result of an atomic or a volatile
// access.
bool gepsink_is_collective(Value *V) {
  if (auto *Intrinsic = dyn_cast<IntrinsicInst>(V)) {
    Function *Callee = Intrinsic->getCalledFunction();
    auto IsNamed = [&](StringRef Part) {
      return Callee->getName().contains(Part);
    };
    StringRef Parts[] = {"mma", "matrix", "tcgen05", "sync", "bar", "fence"};
    return Callee->isConvergent() || Intrinsic->isVolatile() ||
           (Callee->isTargetIntrinsic() && !Callee->isSpeculatable() &&
            (Intrinsic->isConvergent() || any_of(Parts, IsNamed)));
  }
  auto *I = dyn_cast<Instruction>(V);
  return I && (isa<CallBase, FenceInst>(I) || I->isVolatile() ||
               (I->isAtomic() && !I->use_empty()));
}

// A new block takes over all that comes before First in its block, and every
// variable of the entry. Returns its jump.
Instruction *gepsink_split_before(Run *R, Instruction *First, Text Name) {
  BasicBlock *Block = First->getParent();
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : make_range(First->getIterator(), Block->end()))
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      if (Variable->isStaticAlloca())
        Variables.push_back(Variable);
  Instruction *Jump =
      Block->splitBasicBlockBefore(First, Name.ref())->getTerminator();
  for (AllocaInst *Variable : Variables)
    Variable->moveBefore(*Jump->getParent(), Jump->getIterator());
  R->HasNewBlocks = true;
  return Jump;
}

// A constant of the launch may now be read where it was not, so it loses all
// that could be wrong there.
void gepsink_prepare_to_move(Run *R, Instruction *I) {
  auto *Load = dyn_cast<LoadInst>(I);
  if (Load && gepsink_is_launch_constant(R, Load)) {
    Load->setMetadata(LLVMContext::MD_noundef, nullptr);
    Load->setAlignment(getKnownAlignment(Load->getPointerOperand(),
                                         I->getModule()->getDataLayout()));
  }
}

void gepsink_move_before(Instruction *I, Instruction *Before) {
  I->moveBefore(*Before->getParent(), Before->getIterator());
}

// Copies every block that Jump leads to, and returns the branch that replaces
// it. That goes to the copy, whose first block gets the name, if its condition
// is true. AMDGPU then lays the copy out last, so that nothing is kept live
// across it for the old code's sake.
Instruction *gepsink_add_version(Instruction *Jump, Text Suffix, Text Name) {
  BasicBlock *First = Jump->getSuccessor(0);
  Function &F = *First->getParent();
  SmallPtrSet<BasicBlock *, 32> Later(df_begin(First), df_end(First));
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : F)
    if (Later.contains(&Block))
      Blocks.push_back(&Block);

  ValueToValueMapTy Copies;
  for (BasicBlock *&Block : Blocks) {
    BasicBlock *Copy = CloneBasicBlock(Block, Copies, Suffix.ref(), &F);
    for (PHINode &Phi : Copy->phis())
      Phi.removeIncomingValueIf(
          [&](unsigned At) {
            return !Later.contains(Phi.getIncomingBlock(At));
          },
          false);
    Copies[Block] = Copy;
    Block = Copy;
  }
  remapInstructionsInBlocks(Blocks, Copies);
  auto *General = cast<BasicBlock>(Copies[First]);
  General->setName(Name.ref());
  IRBuilder<> Builder(Jump);
  Instruction *Branch = Builder.CreateCondBr(Builder.getTrue(), General, First);
  Jump->eraseFromParent();
  return Branch;
}

// Moves the arithmetic that only the general version still reads into that.
void gepsink_sink_into_general(Instruction *Branch) {
  BasicBlock *General = Branch->getSuccessor(0);
  SmallPtrSet<BasicBlock *, 32> Inside(df_begin(General), df_end(General));
  auto IsInside = [&](User *U) {
    return Inside.contains(cast<Instruction>(U)->getParent());
  };
  SmallVector<Value *> Pending;
  for (Instruction &I : instructions(General->getParent()))
    if (IsInside(&I))
      append_range(Pending, I.operands());
  while (!Pending.empty()) {
    auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
    if (isa_and_nonnull<BinaryOperator, CastInst, CmpInst, SelectInst,
                        GetElementPtrInst>(I) &&
        !IsInside(I) && all_of(I->users(), IsInside)) {
      I->moveBefore(*General, General->begin());
      append_range(Pending, I->operands());
    }
  }
}

void gepsink_mark_convergent(CallInst *Call) { Call->setConvergent(); }

// Whether either of two calls can stand for both. Attributes are compared.
bool gepsink_can_merge_calls(Instruction *A, Instruction *B) {
  return A == B || (A->isIdenticalTo(B) && !cast<CallInst>(A)->cannotMerge());
}

// The new call is a copy of Trap, with its attributes, metadata and location.
void gepsink_trap_unless(Run *R, Value *Condition, Instruction *Trap,
                         Instruction *Before) {
  Instruction *End = SplitBlockAndInsertIfElse(Condition, Before, true);
  Trap->clone()->insertInto(End->getParent(), End->getIterator());
  R->HasNewBlocks = true;
}
}
