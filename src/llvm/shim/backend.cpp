// Runs the host's back end on the kernels that reach a function. Only a child process
// calls this.

#include "shim.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

#include <unistd.h>

using namespace llvm;
using namespace gepsink;

namespace {

// Deletes all that those kernels don't need, and leaves the rest as it is: its
// linkage, its order and its debug information all change the machine code.
void prune(Function &F) {
  auto Needed = compiledWith(F);
  SmallVector<GlobalValue *> Others;
  for (GlobalValue &G : F.getParent()->global_values())
    if (!Needed.contains(&G))
      Others.push_back(&G);
  for (GlobalValue *G : Others)
    if (auto *Other = dyn_cast<Function>(G))
      Other->dropAllReferences();
    else
      G->dropAllReferences();
  for (GlobalValue *G : Others) {
    G->removeDeadConstantUsers();
    G->eraseFromParent();
  }
}

// The back end is sensitive to the order of use lists. A host that generates
// code itself hands it the order that is in memory. Any other host prints the
// module, and its reader makes a new order.
std::unique_ptr<Module> copyOf(Module &M, LLVMContext &Context,
                               bool KeepsOrder) {
  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  if (KeepsOrder)
    WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
  else
    OS << M;
  SMDiagnostic Error;
  return parseIR(MemoryBufferRef({Bytes.c_str(), Bytes.size()}, ""), Error,
                 Context);
}

bool generatesCode([[maybe_unused]] const TargetMachine &Host) {
#ifdef GEPSINK_PROGRAM
  return false;
#else
  return Host.getOptLevel() != CodeGenOptLevel::None;
#endif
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
  auto Needed = compiledWith(R->F);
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
  const TargetMachine &Host = *R->Machine;
  prune(R->F);
  auto Alone = copyOf(*R->F.getParent(), Context, generatesCode(Host));
  if (!Alone)
    return;

  TargetOptions Options = Host.Options;
  Options.MCOptions.AsmVerbose = true;
  Options.StackUsageOutput.clear();
  Options.MCOptions.SplitDwarfFile.clear();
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
