// What a function refers to, and the kernels that reach it.

#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gepsink;

namespace {

struct Callers {
  uint32_t Kernels;
  // These are about any function on the way down from a kernel.
  bool IsExported;
  bool IsAddressTaken;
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

Callers findCallers(const Function &F, SetVector<const Constant *> &Kernels) {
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
  Found.Kernels = Kernels.size();
  return Found;
}

} // namespace

SetVector<const Constant *> gepsink::compiledWith(const Function &F) {
  SetVector<const Constant *> Found;
  findCallers(F, Found);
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

extern "C" {

bool gepsink_is_kernel(Run *R) { return isKernel(R->F); }

Callers gepsink_callers(Run *R) {
  SetVector<const Constant *> Kernels;
  return findCallers(R->F, Kernels);
}
}
