// What a module says about a function outside of the function.

#include "shim.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gepsink;

const GlobalValue *gepsink::globalOf(const MDNode &Entry) {
  if (Entry.getNumOperands() == 0)
    return nullptr;
  return mdconst::dyn_extract_or_null<GlobalValue>(Entry.getOperand(0));
}

std::optional<uint32_t> gepsink::nvvmAnnotation(const Function &F,
                                                StringRef Name) {
  std::optional<uint32_t> Product;
  auto *All = F.getParent()->getNamedMetadata("nvvm.annotations");
  if (!All)
    return Product;
  for (MDNode *Entry : All->operands()) {
    if (globalOf(*Entry) != &F)
      continue;
    for (unsigned At = 1; At + 1 < Entry->getNumOperands(); At += 2) {
      auto *Key = dyn_cast_or_null<MDString>(Entry->getOperand(At));
      auto *Extent =
          mdconst::dyn_extract_or_null<ConstantInt>(Entry->getOperand(At + 1));
      if (Key && Extent && Key->getString().starts_with(Name))
        Product = SaturatingMultiply<uint32_t>(
            Product.value_or(1), Extent->getLimitedValue(UINT32_MAX));
    }
  }
  return Product;
}

extern "C" {

// Lists the texts of the function's __attribute__((annotate("..."))).
void gepsink_annotations(Run *R, Appender *Texts) {
  auto *All = R->F.getParent()->getNamedGlobal("llvm.global.annotations");
  if (!All || !All->hasInitializer())
    return;
  for (Value *Operand : All->getInitializer()->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Operand);
    StringRef Text;
    if (Entry && Entry->getNumOperands() >= 2 &&
        Entry->getOperand(0)->stripPointerCasts() == &R->F &&
        getConstantStringInfo(Entry->getOperand(1), Text))
      appendItem(Texts, Text);
  }
}

// The product of a launch bound's extents, or 1. Since LLVM 21 the bounds are
// function attributes instead.
uint32_t gepsink_nvvm_annotation(Run *R, Text Name) {
  return nvvmAnnotation(R->F, Name.ref()).value_or(1);
}
}
