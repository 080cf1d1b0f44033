// Makes a device link warn if it doesn't load the plugin.
//
// A module with deferred functions gets one function more, which calls itself
// and has LLVM's "dontcall-warn" attribute. If that reaches a back end, LLVM
// prints the attribute's text. A link that has the plugin removes it first.

#include "shim.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace gepsink;

namespace {

constexpr StringLiteral MarkerName = "__gepsink_unplanned";
constexpr StringLiteral WarnsIfCalled = "dontcall-warn";

} // namespace

bool gepsink::removeLinkMarker(Module &M) {
  Function *Marker = M.getFunction(MarkerName);
  if (!Marker)
    return false;
  removeFromUsedLists(M, [&](Constant *Used) { return Used == Marker; });
  Marker->dropAllReferences();
  Marker->removeDeadConstantUsers();
  Marker->eraseFromParent();
  return true;
}

extern "C" {

void gepsink_add_link_marker(Run *R, Text Message) {
  Module &M = *R->F.getParent();
  if (M.getNamedValue(MarkerName))
    return;
  auto *Type = FunctionType::get(Type::getVoidTy(M.getContext()), false);
  Function *Marker =
      Function::Create(Type, GlobalValue::LinkOnceODRLinkage, MarkerName, M);
  Marker->setVisibility(GlobalValue::HiddenVisibility);
  for (auto Kind :
       {Attribute::NoInline, Attribute::OptimizeNone, Attribute::NoUnwind})
    Marker->addFnAttr(Kind);
  for (StringRef Name : {"target-cpu", "target-features"})
    if (R->F.hasFnAttribute(Name))
      Marker->addFnAttr(R->F.getFnAttribute(Name));
  Marker->addFnAttr(WarnsIfCalled, Message.ref());

  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", Marker));
  // As a jump it needs no stack, which other functions' figures could feel.
  Builder.CreateCall(Marker)->setTailCall();
  Builder.CreateRetVoid();
  appendToCompilerUsed(M, {Marker});
}

// For a function pass, which may not delete another function.
void gepsink_silence_link_marker(Run *R) {
  if (Function *Marker = R->F.getParent()->getFunction(MarkerName))
    Marker->removeFnAttr(WarnsIfCalled);
}
}
