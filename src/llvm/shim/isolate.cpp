// Gives a function a module that has only what its trial compiles. Only a child
// process calls this.
//
// Those globals are moved, so the rest of the old module is neither deleted nor
// copied, and they keep all that changes their machine code: their linkage,
// their order, their use lists and their debug information. The old module still
// uses them. LLVM's writers pass over such uses, but a back end would not, so it
// gets a copy.

#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gepsink;

namespace {

template <class Unit> void copyDebugFormat(const Unit &From, Unit &To) {
  if constexpr (GEPSINK_HAS(Unit, IsNewDbgInfoFormat))
    To.IsNewDbgInfoFormat = From.IsNewDbgInfoFormat;
}

void moveTo(Module &To, GlobalValue *G) {
  G->removeFromParent();
  if (auto *F = dyn_cast<Function>(G))
    To.getFunctionList().push_back(F);
  else if (auto *Variable = dyn_cast<GlobalVariable>(G))
    To.insertGlobalVariable(Variable);
  else if (auto *Alias = dyn_cast<GlobalAlias>(G))
    To.insertAlias(Alias);
  else
    To.insertIFunc(cast<GlobalIFunc>(G));
}

// Entries about the globals that stay behind are left out.
void copyNamedMetadata(Module &From, Module &To) {
  for (NamedMDNode &List : From.named_metadata())
    for (MDNode *Node : List.operands()) {
      const GlobalValue *About = globalOf(*Node);
      if (!About || About->getParent() == &To)
        To.getOrInsertNamedMetadata(List.getName())->addOperand(Node);
    }
}

// These lists describe the whole file, and no instruction depends on them.
void dropFileLists(DICompileUnit &Unit) {
  Unit.replaceEnumTypes(nullptr);
  Unit.replaceRetainedTypes(nullptr);
  Unit.replaceGlobalVariables(nullptr);
  Unit.replaceImportedEntities(nullptr);
  Unit.replaceMacros(nullptr);
}

// Metadata forgets a global that stays behind, and constants made from it, as it
// would if that were deleted.
void forgetInMetadata(Module &Old) {
  SmallVector<Constant *> Waiting;
  SmallPtrSet<Constant *, 8> Seen;
  for (GlobalValue &G : Old.global_values())
    for (Waiting.push_back(&G); !Waiting.empty();) {
      Constant *C = Waiting.pop_back_val();
      if (C->isUsedByMetadata())
        ValueAsMetadata::handleDeletion(C);
      for (User *Use : C->users())
        if (auto *Made = dyn_cast<Constant>(Use))
          if (!isa<GlobalValue>(Made) && Seen.insert(Made).second)
            Waiting.push_back(Made);
    }
}

} // namespace

extern "C" {

// The new module has no name, so it is the same wherever its file lies.
void gepsink_isolate(Run *R) {
  Module &Old = *R->F.getParent();
  Module &New = *new Module("", Old.getContext());
  New.setDataLayout(Old.getDataLayout());
  New.setTargetTriple(Old.getTargetTriple());
  New.setModuleInlineAsm(Old.getModuleInlineAsm());
  copyDebugFormat(Old, New);

  auto Needed = compiledWith(R->F);
  SmallVector<GlobalValue *> InOrder;
  for (GlobalValue &G : Old.global_values())
    if (Needed.contains(&G))
      InOrder.push_back(&G);
  for (GlobalValue *G : InOrder)
    moveTo(New, G);

  copyNamedMetadata(Old, New);
  if (NamedMDNode *Units = New.getNamedMetadata("llvm.dbg.cu"))
    for (MDNode *Unit : Units->operands())
      dropFileLists(*cast<DICompileUnit>(Unit));
  forgetInMetadata(Old);
}
}
