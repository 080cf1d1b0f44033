// Properties of values and types, and edits of instructions.

#include "shim.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gepsink;

namespace {

// The values of `Flags` in Rust. inkwell's calls for them are not in LLVM 14.
enum Flag : uint32_t {
  NUW = 1,
  NSW = 2,
  Exact = 4,
  Disjoint = 8,
  NNeg = 16,
  InBounds = 32,
  SameSign = 64,
  Volatile = 128,
  Annotated = 256,
  HasEffect = 1024,
  Generic = 2048,
};

struct CallInfo {
  Text Name;
  bool IsAsm;
  bool IsIntrinsic;
  bool IsConvergent;
  bool IsAccess;
};

uint32_t flagIf(bool Set, Flag Which) { return Set ? uint32_t(Which) : 0; }

// LLVM 19 brought the flags of GEPs and of `trunc`, and LLVM 20 `samesign`.
constexpr bool GepHasFlags = GEPSINK_HAS(GEPOperator, getNoWrapFlags());
constexpr bool TruncHasFlags = GEPSINK_HAS(TruncInst, getNoWrapKind());
constexpr bool CompareHasFlags = GEPSINK_HAS(ICmpInst, hasSameSign());

template <class Operator> uint32_t gepFlags(Operator *Gep) {
  if constexpr (GepHasFlags)
    return flagIf(Gep->hasNoUnsignedWrap(), NUW) |
           flagIf(Gep->hasNoUnsignedSignedWrap(), NSW) |
           flagIf(Gep->isInBounds(), InBounds);
  return Gep->isInBounds() ? InBounds | NSW : 0;
}

template <class Inst> void setGepFlags(Inst *Gep, uint32_t Flags) {
  if constexpr (GepHasFlags) {
    decltype(Gep->getNoWrapFlags()) NoWrap;
    if (Flags & NUW)
      NoWrap |= NoWrap.noUnsignedWrap();
    if (Flags & NSW)
      NoWrap |= NoWrap.noUnsignedSignedWrap();
    if (Flags & InBounds)
      NoWrap |= NoWrap.inBounds();
    Gep->setNoWrapFlags(NoWrap);
  } else {
    Gep->setIsInBounds(Flags & InBounds);
  }
}

template <class Inst> uint32_t compareFlags(Inst *Compare) {
  if constexpr (CompareHasFlags)
    return flagIf(Compare->hasSameSign(), SameSign);
  return 0;
}

template <class Inst> void setSameSign([[maybe_unused]] Inst *Compare) {
  if constexpr (CompareHasFlags)
    Compare->setSameSign();
}

const DataLayout &layoutOf(Run *R) { return R->F.getParent()->getDataLayout(); }

} // namespace

extern "C" {

uint64_t gepsink_member_offset(Run *R, StructType *Record, uint32_t Index) {
  return layoutOf(R).getStructLayout(Record)->getElementOffset(Index);
}

void gepsink_copy_location(Instruction *I, Instruction *From) {
  I->setDebugLoc(From->getDebugLoc());
}

uint32_t gepsink_flags(Value *V) {
  if (auto *Gep = dyn_cast<GEPOperator>(V))
    return gepFlags(Gep);
  if (auto *Op = dyn_cast<TruncInst>(V); Op && TruncHasFlags)
    return flagIf(Op->hasNoUnsignedWrap(), NUW) |
           flagIf(Op->hasNoSignedWrap(), NSW);
  if (auto *Op = dyn_cast<OverflowingBinaryOperator>(V))
    return flagIf(Op->hasNoUnsignedWrap(), NUW) |
           flagIf(Op->hasNoSignedWrap(), NSW);
  if (auto *Op = dyn_cast<PossiblyExactOperator>(V))
    return flagIf(Op->isExact(), Exact);
  if (auto *Op = dyn_cast<PossiblyDisjointInst>(V))
    return flagIf(Op->isDisjoint(), Disjoint);
  if (auto *Op = dyn_cast<PossiblyNonNegInst>(V))
    return flagIf(Op->hasNonNeg(), NNeg);
  if (auto *Op = dyn_cast<ICmpInst>(V))
    return compareFlags(Op);
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return 0;
  bool HasAttributes =
      isa<CallInst>(I) && !cast<CallInst>(I)->getAttributes().isEmpty();
  bool IsConvergent = isa<CallBase>(I) && cast<CallBase>(I)->isConvergent();
  auto *Intrinsic = dyn_cast<IntrinsicInst>(I);
  bool IsGeneric = IsConvergent && Intrinsic &&
                   !Intrinsic->getCalledFunction()->isConvergent() &&
                   !Intrinsic->getCalledFunction()->isTargetIntrinsic();
  return flagIf(I->isVolatile(), Volatile) | flagIf(IsGeneric, Generic) |
         flagIf(I->mayHaveSideEffects() || IsConvergent, HasEffect) |
         flagIf(HasAttributes || I->hasPoisonGeneratingMetadata(), Annotated);
}

// A flag that this LLVM lacks is dropped.
void gepsink_set_flags(Instruction *I, uint32_t Flags) {
  if (auto *Gep = dyn_cast<GetElementPtrInst>(I))
    return setGepFlags(Gep, Flags);
  if (!TruncHasFlags && isa<TruncInst>(I))
    return;
  if (Flags & NUW)
    I->setHasNoUnsignedWrap();
  if (Flags & NSW)
    I->setHasNoSignedWrap();
  if (Flags & Exact)
    I->setIsExact();
  if (Flags & Disjoint)
    cast<PossiblyDisjointInst>(I)->setIsDisjoint(true);
  if (Flags & NNeg)
    I->setNonNeg();
  if (Flags & SameSign)
    setSameSign(cast<ICmpInst>(I));
}

void gepsink_drop_flags(Instruction *I) { I->dropPoisonGeneratingFlags(); }

// Whether inkwell's BasicTypeEnum has a place for it.
bool gepsink_is_basic_type(Type *T) {
  T = T->getScalarType();
  return T->isIntOrPtrTy() || T->isFloatingPointTy() || T->isAggregateType();
}

bool gepsink_is_branch(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && I->isTerminator() && StringRef(I->getOpcodeName()) == "br";
}

// False for a scalable or unsized type.
bool gepsink_fixed_size(Run *R, Type *T, uint64_t *Bytes) {
  if (!T->isSized() || T->isScalableTy())
    return false;
  *Bytes = layoutOf(R).getTypeAllocSize(T).getFixedValue();
  return true;
}

uint32_t gepsink_index_width(Run *R, unsigned Space) {
  return layoutOf(R).getIndexSizeInBits(Space);
}

// The C API has the next three only in recent versions. Rust binds its calls
// when the plugin is loaded, before a wrong host can be refused by name.

uint64_t gepsink_array_length(ArrayType *T) { return T->getNumElements(); }

bool gepsink_has_operand_bundles(CallInst *Call) {
  return Call->hasOperandBundles();
}

// Moves to the start of its block, before any debug records.
void gepsink_position_at_start(LLVMBuilderRef Builder) {
  BasicBlock *Block = unwrap(Builder)->GetInsertBlock();
  unwrap(Builder)->SetInsertPoint(Block, Block->begin());
}

bool gepsink_is_target_intrinsic(Function *Callee) {
  return Callee->isTargetIntrinsic();
}

CallInfo gepsink_call_info(Value *V) {
  auto *Call = dyn_cast<CallBase>(V);
  if (!Call)
    return {};
  auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return {Text::of(Asm ? StringRef(Asm->getAsmString())
                       : Call->getCalledOperand()->getName()),
          Asm != nullptr, isa<IntrinsicInst>(Call), Call->isConvergent(),
          Call->onlyAccessesArgMemory() && !Call->doesNotAccessMemory()};
}

bool gepsink_is_memory_intrinsic(CallInst *Call) {
  return isa<MemIntrinsic>(Call);
}

// Numbering a function's unnamed values takes a pass over it, so it is done once.
ModuleSlotTracker *gepsink_names_new(Run *R) {
  auto *Names = new ModuleSlotTracker(R->F.getParent(), false);
  Names->incorporateFunction(R->F);
  return Names;
}

void gepsink_names_drop(ModuleSlotTracker *Names) { delete Names; }

void gepsink_operand_name(ModuleSlotTracker *Names, Value *V, Appender *To) {
  std::string Name;
  raw_string_ostream OS(Name);
  V->printAsOperand(OS, false, *Names);
  gepsink_append(To, Text::of(Name));
}

void gepsink_text(ModuleSlotTracker *Names, Value *V, Appender *To) {
  std::string Line;
  raw_string_ostream OS(Line);
  V->print(OS, *Names);
  gepsink_append(To, Text::of(Line));
}

Value *gepsink_strip_offsets(Run *R, Value *Pointer, int64_t *Offset) {
  return GetPointerBaseWithConstantOffset(Pointer, *Offset, layoutOf(R));
}

// A builder folds an operation on constants into a constant expression, which
// can't take flags or a name. These stand in for operands until it is built.
Value *gepsink_placeholder_new(Type *T) { return new Argument(T); }

void gepsink_placeholder_drop(Value *V) { V->deleteValue(); }

// Copies the debug location, the metadata and the name, if there is one.
void gepsink_inherit(Instruction *I, Instruction *Origin, Text Suffix) {
  I->copyMetadata(*Origin);
  if (Origin->hasName())
    I->setName(Origin->getName() + Suffix.ref());
}

// inkwell sets only names that are UTF-8.
void gepsink_take_name(Instruction *I, Instruction *From) {
  if (From->hasName())
    I->takeName(From);
}

// The call returns and touches no memory that the program can name.
void gepsink_mark_harmless(CallInst *Call, bool HasSideEffects) {
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  if (HasSideEffects)
    Call->setOnlyAccessesInaccessibleMemory();
  else
    Call->setDoesNotAccessMemory();
}

// Lets debug records that name I describe it by its operands instead.
void gepsink_salvage_debug_info(Instruction *I) { salvageDebugInfo(*I); }
}
