// Analysis managers, for where no host provides them.

#ifndef GEPSINK_MANAGERS_H
#define GEPSINK_MANAGERS_H

#include "llvm/Passes/PassBuilder.h"

namespace gepsink {

struct Managers {
  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager Components;
  llvm::ModuleAnalysisManager Modules;

  Managers(llvm::TargetMachine *Machine,
           llvm::PassInstrumentationCallbacks *Callbacks) {
    llvm::PassBuilder Builder(Machine, {}, std::nullopt, Callbacks);
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }
};

} // namespace gepsink

#endif
