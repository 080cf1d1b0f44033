// What a function refers to, and the kernels that reach it.

#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace gepsink;

namespace {

using Constants = SetVector<const Constant *>;

struct Callers {
  uint32_t Kernels;
  // These are about any function on the way down from a kernel.
  bool IsExported;
  bool IsAddressTaken;
  bool CallsThroughPointer;
};

bool isKernel(const Function &F) {
  switch (F.getCallingConv()) {
  case CallingConv::AMDGPU_KERNEL:
  case CallingConv::SPIR_KERNEL:
  case CallingConv::PTX_Kernel:
  case CallingConv::AMDGPU_CS:
    return true;
  default:
    // Before LLVM 20, this is how clang marks one for NVPTX.
    return nvvmAnnotation(F, "kernel").has_value();
  }
}

Callers findCallers(const Function &F, Constants &Kernels) {
  Callers Found{};
  SetVector<const Function *> Reaching;
  Reaching.insert(&F);
  for (size_t Next = 0; Next < Reaching.size(); ++Next) {
    const Function *Callee = Reaching[Next];
    if (isKernel(*Callee)) {
      Kernels.insert(Callee);
      continue;
    }
    // clang exports the body of each OpenCL kernel, for kernels that call it.
    Found.IsExported |= !Callee->hasLocalLinkage() &&
                        !Callee->getName().starts_with("__clang_ocl_kern_imp_");
    Found.IsAddressTaken |= Callee->hasAddressTaken();
    for (const User *Use : Callee->users())
      if (auto *Call = dyn_cast<CallBase>(Use))
        Reaching.insert(Call->getFunction());
  }
  return Found;
}

// Adds all that they refer to.
void close(Constants &Found) {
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
}

// The functions that are no kernels and name one of these that is a variable in
// AMDGPU's LDS.
template <class Range> SetVector<const Function *> calleesWithLds(Range &&All) {
  SetVector<const Function *> Found;
  SetVector<const User *> Users;
  for (const Constant *C : All)
    if (auto *G = dyn_cast<GlobalVariable>(C))
      if (G->getAddressSpace() == SharedSpace)
        Users.insert(G);
  for (size_t Next = 0; Next < Users.size(); ++Next)
    for (const User *Use : Users[Next]->users())
      if (auto *I = dyn_cast<Instruction>(Use)) {
        if (!isKernel(*I->getFunction()))
          Found.insert(I->getFunction());
      } else {
        Users.insert(Use);
      }
  return Found;
}

} // namespace

bool gepsink::isCallback(const Function &F) {
  auto IsGivenToOpenMp = [](const Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && Callee->isDeclaration() &&
           Callee->getName().starts_with("__kmpc_");
  };
  return Triple(F.getParent()->getTargetTriple()).isNVPTX() &&
         F.hasLocalLinkage() && !F.use_empty() &&
         all_of(F.uses(), IsGivenToOpenMp);
}

Constants gepsink::compiledWith(const Function &F) {
  Constants Found;
  if (!isCallback(F))
    findCallers(F, Found);
  Found.insert(&F);
  close(Found);
  auto IsCallee = [](const Constant *C) {
    auto *Other = dyn_cast<Function>(C);
    return Other && !Other->isDeclaration() && !isKernel(*Other);
  };
  auto IsFound = [&](const Function *Callee) { return Found.contains(Callee); };
  const Module &M = *F.getParent();
  if (!Triple(M.getTargetTriple()).isAMDGCN() || none_of(Found, IsCallee) ||
      none_of(calleesWithLds(Found), IsFound))
    return Found;
  // How one of these finds its LDS depends on the kernels that reach any.
  for (const Function *Callee : calleesWithLds(make_pointer_range(M.globals())))
    findCallers(*Callee, Found);
  close(Found);
  return Found;
}

extern "C" {

bool gepsink_is_kernel(Run *R) { return isKernel(R->F); }

bool gepsink_is_callback(Run *R) { return isCallback(R->F); }

// Appends the address of each definition that a trial of the function compiles.
void gepsink_functions_in_trial(Run *R, Appender *To) {
  for (const Constant *C : compiledWith(R->F))
    if (auto *Other = dyn_cast<Function>(C); Other && !Other->isDeclaration())
      gepsink_append(To, {reinterpret_cast<const char *>(&C), sizeof(C)});
}

// Lists those that reach the function, or the function if it is one.
void gepsink_kernels(Run *R, Appender *Symbols) {
  Constants Kernels;
  findCallers(R->F, Kernels);
  for (const Constant *Kernel : Kernels)
    appendItem(Symbols, Kernel->getName());
}

bool gepsink_is_first_pass(Run *R) { return R->IsFirstPass; }

Run *gepsink_run_new(Run *Beside, Function *F) {
  return new Run{*F, Beside->Analyses, Beside->Machine};
}

void gepsink_run_drop(Run *R) { delete R; }

Callers gepsink_callers(Run *R) {
  Constants Kernels;
  Callers Found = findCallers(R->F, Kernels);
  auto IsIndirect = [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  };
  if (!Kernels.empty())
    for (const Constant *C : compiledWith(R->F))
      if (auto *Other = dyn_cast<Function>(C)) {
        Found.Kernels += isKernel(*Other);
        Found.CallsThroughPointer |= any_of(instructions(Other), IsIndirect);
      }
  return Found;
}
}
