// Like AMD's clang, this host links LLVM statically and exports what it linked,
// which leaves out most of the C API. It plans gfx942 files and prints the results.
// Like hipRTC, it goes on after an error. A + makes a new pipeline for the next file.
//
//   static_host libgepsink.so kernel.ll [[+] other.ll]...

#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

static void report(const DiagnosticInfo *said, void *) {
  if (said->getSeverity() > DS_Warning)
    return;
  DiagnosticPrinterRawOStream printer(errs());
  said->print(printer);
  errs() << "\n";
}

int main(int count, char **arguments) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  ExitOnError check;
  PassPlugin plugin = check(PassPlugin::Load(arguments[1]));

  std::string error;
  Triple triple("amdgcn-amd-amdhsa");
  PassBuilder builder(TargetRegistry::lookupTarget(triple, error)
                          ->createTargetMachine(triple, "gfx942", "", {}, {}));
  plugin.registerPassBuilderCallbacks(builder);

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  check(builder.parsePassPipeline(passes, "gepsink"));

  for (int index = 2; index < count; ++index) {
    if (StringRef(arguments[index]) == "+") {
      passes = ModulePassManager();
      check(builder.parsePassPipeline(passes, "gepsink"));
      continue;
    }
    LLVMContext context;
    context.setDiagnosticHandlerCallBack(report);
    SMDiagnostic problem;
    auto module = parseIRFile(arguments[index], problem, context);
    if (!module) {
      problem.print(arguments[0], errs());
      return 1;
    }
    passes.run(*module, modules);
    module->print(outs(), nullptr);
#ifdef HEADERS_DIFFER
    // No destructor may run on tables of another layout.
    outs().flush();
    std::_Exit(0);
#endif
    functions.clear();
    modules.clear();
  }
}
