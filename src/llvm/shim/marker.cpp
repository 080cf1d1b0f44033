// Makes a device link warn if it doesn't load the plugin.
//
// A module with deferred functions gets two empty functions more. One calls the
// other, which has LLVM's "dontcall-warn" attribute. If they reach a back end,
// LLVM prints the attribute's text. A link that has the plugin removes them.

#include "shim.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace gepsink;

namespace {

constexpr StringLiteral CallerName = "__gepsink_deferred";
constexpr StringLiteral CalleeName = "__gepsink_unplanned";
constexpr StringLiteral WarnsIfCalled = "dontcall-warn";

// Defines a function for the processor of Beside, which calls Callee if any.
Function *define(StringRef Name, Function &Beside, Function *Callee) {
  LLVMContext &Context = Beside.getContext();
  Function *New = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), false),
      GlobalValue::LinkOnceODRLinkage, Name, Beside.getParent());
  New->setVisibility(GlobalValue::HiddenVisibility);
  for (auto Kind :
       {Attribute::NoInline, Attribute::OptimizeNone, Attribute::NoUnwind})
    New->addFnAttr(Kind);
  for (StringRef Key : {"target-cpu", "target-features"})
    if (Beside.hasFnAttribute(Key))
      New->addFnAttr(Beside.getFnAttribute(Key));

  IRBuilder<> Builder(BasicBlock::Create(Context, "", New));
  // As a jump it needs no stack, which other functions' figures could feel.
  if (Callee)
    Builder.CreateCall(Callee)->setTailCall();
  Builder.CreateRetVoid();
  return New;
}

} // namespace

bool gepsink::removeLinkMarker(Module &M) {
  bool HadOne = false;
  for (StringRef Name : {CallerName, CalleeName})
    if (Function *Part = M.getFunction(Name)) {
      removeFromUsedLists(M, [&](Constant *Used) { return Used == Part; });
      Part->removeDeadConstantUsers();
      Part->eraseFromParent();
      HadOne = true;
    }
  return HadOne;
}

extern "C" {

void gepsink_add_link_marker(Run *R, Text Message) {
  Module &M = *R->F.getParent();
  if (M.getNamedValue(CalleeName))
    return;
  Function *Callee = define(CalleeName, R->F, nullptr);
  Callee->addFnAttr(WarnsIfCalled, Message.ref());
  appendToCompilerUsed(M, {define(CallerName, R->F, Callee)});
}

// For a function pass, which may not delete another function.
void gepsink_silence_link_marker(Run *R) {
  if (Function *Callee = R->F.getParent()->getFunction(CalleeName))
    Callee->removeFnAttr(WarnsIfCalled);
}
}
