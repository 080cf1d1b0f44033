// Runs the host's back end on one function. Only a child process calls this.

#include "shim.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <unistd.h>

using namespace llvm;
using namespace gepsink;

namespace {

constexpr unsigned SharedSpace = 3;

// F and the constants, globals and functions that it refers to.
SetVector<const Constant *> reachableFrom(const Function &F) {
  SetVector<const Constant *> Found;
  Found.insert(&F);
  auto AddOperands = [&](const User &U) {
    for (const Value *Operand : U.operands())
      if (auto *C = dyn_cast_or_null<Constant>(Operand))
        Found.insert(C);
  };
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    AddOperands(*Found[Next]);
    if (auto *Callee = dyn_cast<Function>(Found[Next]))
      for (const Instruction &I : instructions(Callee))
        AddOperands(I);
  }
  return Found;
}

// The text of a module with F alone. The back end is sensitive to the order of
// use lists, and text gives every plan the order that llc would see.
std::string textOf(Function &F) {
  auto Needed = reachableFrom(F);
  ValueToValueMapTy Copies;
  auto Alone = CloneModule(*F.getParent(), Copies, [&](const GlobalValue *G) {
    return Needed.contains(G);
  });
  auto *Subject = cast<Function>(Copies[&F]);
  Subject->setLinkage(GlobalValue::ExternalLinkage);
  // Its figures must come last, and older back ends keep the module's order.
  Subject->removeFromParent();
  Alone->getFunctionList().push_back(Subject);
  for (GlobalValue &G : F.getParent()->global_values())
    if (auto *Copy = cast<GlobalValue>(Copies[&G]);
        !Needed.contains(&G) && Copy->use_empty())
      Copy->eraseFromParent();
  StripDebugInfo(*Alone);
  std::string Text;
  raw_string_ostream(Text) << *Alone;
  return Text;
}

[[noreturn]] void giveUp(void *, const char *, bool) { _exit(1); }

struct QuietHandler : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error)
      _exit(1);
    return true;
  }
};

} // namespace

extern "C" {

// LLVM's own handlers would delete the host's output files.
void gepsink_exit_on_fatal_error() {
  remove_fatal_error_handler();
  install_fatal_error_handler(giveUp);
  remove_bad_alloc_error_handler();
  install_bad_alloc_error_handler(giveUp);
}

bool gepsink_has_back_end(Run *R) { return R->Machine != nullptr; }

// Shared memory whose size is chosen at launch. A declaration that nothing uses
// counts too, since it says that launches may ask for some.
bool gepsink_has_dynamic_shared_memory(Run *R) {
  auto Needed = reachableFrom(R->F);
  auto IsDynamic = [&](const GlobalVariable &G) {
    return G.getAddressSpace() == SharedSpace && G.isDeclaration() &&
           (G.use_empty() || Needed.contains(&G));
  };
  auto IsShared = [](const Argument &A) {
    return A.getType()->isPointerTy() &&
           A.getType()->getPointerAddressSpace() == SharedSpace;
  };
  return any_of(R->F.getParent()->globals(), IsDynamic) ||
         any_of(R->F.args(), IsShared);
}

// Appends nothing if the function can't be compiled.
void gepsink_compile(Run *R, Text Processor, Text Features, Buffer *Assembly) {
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<QuietHandler>());
  // -opt-bisect-limit counts the host's passes, and must not cut a trial short.
  OptPassGate RunAll;
  Context.setOptPassGate(RunAll);
  SMDiagnostic Error;
  auto Alone = parseAssemblyString(textOf(R->F), Error, Context);
  if (!Alone)
    return;

  const TargetMachine &Host = *R->Machine;
  TargetOptions Options = Host.Options;
  Options.MCOptions.AsmVerbose = true;
  Options.StackUsageOutput.clear();
  // opt generates no code, so its machine has no level.
  CodeGenOptLevel Level = Host.getOptLevel() == CodeGenOptLevel::None
                              ? CodeGenOptLevel::Aggressive
                              : Host.getOptLevel();
  StringRef HostFeatures = Host.getTargetFeatureString();
#if LLVM_VERSION_MAJOR >= 21
  const Triple &Platform = Host.getTargetTriple();
#else
  StringRef Platform = Host.getTargetTriple().str();
#endif
  std::unique_ptr<TargetMachine> Machine(Host.getTarget().createTargetMachine(
      Platform, Processor.ref(),
      HostFeatures.empty() ? Features.ref() : HostFeatures, Options,
      Host.getRelocationModel(), Host.getCodeModel(), Level));

  SmallString<0> Output;
  raw_svector_ostream OS(Output);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Host.getTargetTriple()));
  if (Machine->addPassesToEmitFile(Passes, OS, nullptr,
                                   CodeGenFileType::AssemblyFile))
    return;
  Passes.run(*Alone);
  gepsink_append(Assembly, Text::of(Output));
}
}
