// Runs the host's back end on a function's module. Only a child process
// compiles.

#include "shim.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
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

// The back end is sensitive to the order of use lists, so the module makes the
// trip that the real one will. The values are those of `Route` in Rust.
enum class Route : uint32_t { Memory, Bitcode, Text };

std::unique_ptr<Module> copyOf(Function &F, Text Written,
                               LLVMContext &Context) {
  Module &M = *F.getParent();
  // The parser of text needs a NUL after it.
  std::string Bytes = Written.ref().str();
  SMDiagnostic Error;
  auto Copy = parseIR(MemoryBufferRef(Bytes, ""), Error, Context);
  // Bitcode takes names from a function's symbol table. One that was made while
  // names were discarded has none, so its blocks' names are carried over here.
  if (Copy)
    for (auto [Old, New] : zip(M, *Copy))
      if (&Old == &F)
        for (auto [From, To] : zip(Old, New))
          To.setName(From.getName());
  return Copy;
}

// In the form in which modules and targets take it: as text before LLVM 21.
template <class Given> auto platform(const Given &Platform) {
  if constexpr (GEPSINK_HAS(Module, getTargetTriple().getArch()))
    return Platform;
  else
    return Platform.str();
}

template <class Options> void writeNoStackUsage(Options &Given) {
  if constexpr (GEPSINK_HAS(Options, StackUsageFile))
    Given.StackUsageFile.clear();
  else
    Given.StackUsageOutput.clear();
}

// The host's own machine has its subtargets already, which take longer to make
// than a small kernel takes to compile. opt's has no level, and may have no
// processor.
TargetMachine &trialMachine(TargetMachine &Host, StringRef Processor,
                            StringRef Features) {
  Host.Options.MCOptions.AsmVerbose = true;
  writeNoStackUsage(Host.Options);
  Host.Options.MCOptions.SplitDwarfFile.clear();
  if (!Host.getTargetFeatureString().empty())
    Features = Host.getTargetFeatureString();
  bool HasLevel = Host.getOptLevel() != CodeGenOptLevel::None;
  if (HasLevel && Processor == Host.getTargetCPU() &&
      Features == Host.getTargetFeatureString())
    return Host;
  return *Host.getTarget().createTargetMachine(
      platform(Host.getTargetTriple()), Processor, Features, Host.Options,
      Host.getRelocationModel(), Host.getCodeModel(),
      HasLevel ? Host.getOptLevel() : CodeGenOptLevel::Aggressive);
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

// opt generates none, so its machine has no level.
bool gepsink_generates_code(Run *R) {
  return R->Machine->getOptLevel() != CodeGenOptLevel::None;
}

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

// The function's module, as text that keeps the order of its use lists.
void gepsink_print_module(Run *R, Appender *To) {
  std::string Printed;
  raw_string_ostream OS(Printed);
  R->F.getParent()->print(OS, nullptr, /*ShouldPreserveUseListOrder=*/true);
  gepsink_append(To, Text::of(Printed));
}

// The function's module, as it travels to the back end.
void gepsink_write_module(Run *R, Route Via, Appender *To) {
  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  if (Via == Route::Text)
    OS << *R->F.getParent();
  else
    WriteBitcodeToFile(*R->F.getParent(), OS,
                       /*ShouldPreserveUseListOrder=*/Via == Route::Memory);
  gepsink_append(To, Text::of(Bytes));
}

// From LLVM 19 on, a back end keeps each register's aliases once it has needed
// them. On AMDGPU they are an eighth of a small trial, so the host finds those of
// the single registers, for all later trials and for its own back end.
void gepsink_find_aliases(Run *R) {
  const TargetRegisterInfo *Registers =
      R->Machine->getSubtargetImpl(R->F)->getRegisterInfo();
  for (unsigned Register = 1; Register < Registers->getNumRegs(); ++Register) {
    auto Units = Registers->regunits(Register);
    if (std::distance(Units.begin(), Units.end()) <= 2)
      MCRegAliasIterator(Register, Registers, /*IncludeSelf=*/true);
  }
}

// Appends nothing if the written module can't be compiled. Nothing is freed,
// since the process is about to end.
void gepsink_compile(Run *R, Text Written, Text Processor, Text Features,
                     Appender *Assembly) {
  LLVMContext &Context = *new LLVMContext;
  Context.setDiagnosticHandler(std::make_unique<QuietHandler>());
  // -opt-bisect-limit counts the host's passes, and must not cut a trial short.
  Context.setOptPassGate(*new OptPassGate);
  Module *Alone = copyOf(R->F, Written, Context).release();
  if (!Alone)
    return;

  TargetMachine &Machine =
      trialMachine(*R->Machine, Processor.ref(), Features.ref());
  SmallString<0> Output;
  raw_svector_ostream OS(Output);
  auto *Passes = new legacy::PassManager;
  Passes->add(new TargetLibraryInfoWrapperPass(Machine.getTargetTriple()));
  if (Machine.addPassesToEmitFile(*Passes, OS, nullptr,
                                  CodeGenFileType::AssemblyFile))
    return;
  Passes->run(*Alone);
  gepsink_append(Assembly, Text::of(Output));
}
}
