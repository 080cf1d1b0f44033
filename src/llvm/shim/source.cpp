// What the source calls a function or a value, and where it has them.

#include "shim.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace gepsink;

namespace {

SmallString<128> pathOf(const DIScope &Scope) {
  SmallString<128> Path;
  if (sys::path::is_relative(Scope.getFilename()))
    Path = Scope.getDirectory();
  sys::path::append(Path, Scope.getFilename());
  return Path;
}

// Its own arguments and variables are no such data, and nor are loaded integers
// and pointers, which launchers and views need too.
bool accessesData(const Instruction &I) {
  if (isa<LoadInst>(I) && !I.getType()->isFPOrFPVectorTy())
    return false;
  const Value *Pointer = getLoadStorePointerOperand(&I);
  if (!Pointer)
    return isa<AtomicRMWInst>(I);
  const Value *Object = getUnderlyingObject(Pointer);
  auto *Parameter = dyn_cast<Argument>(Object);
  return Object->getType()->getPointerAddressSpace() <= 1 &&
         !isa<AllocaInst>(Object) && !(Parameter && Parameter->hasByValAttr());
}

} // namespace

extern "C" {

// The types are those of a function's parameters and of its result.
void gepsink_demangle(Text Symbol, bool HasTypes, Appender *To) {
  std::string Mangled = Symbol.ref().str();
  ItaniumPartialDemangler Parts;
  if (!HasTypes && Symbol.ref().starts_with("_Z") &&
      !Parts.partialDemangle(Mangled.c_str()) && Parts.isFunction())
    if (char *Name = Parts.getFunctionName(nullptr, nullptr)) {
      gepsink_append(To, Text::of(Name));
      return std::free(Name);
    }
  gepsink_append(To, Text::of(demangle(Mangled)));
}

// At is null for the function itself. The line is 0 if none is known.
uint32_t gepsink_locate(Run *R, Instruction *At, Appender *File) {
  const DIScope *Scope = R->F.getSubprogram();
  uint32_t Line = Scope ? R->F.getSubprogram()->getLine() : 0;
  if (At && At->getDebugLoc() && At->getDebugLoc().getLine()) {
    Scope = At->getDebugLoc()->getScope();
    Line = At->getDebugLoc().getLine();
  }
  gepsink_append(File, Text::of(Scope ? pathOf(*Scope).str()
                                      : R->F.getParent()->getSourceFileName()));
  return Line;
}

// As debug information has it.
void gepsink_described_name(Run *R, Appender *To) {
  if (DISubprogram *Described = R->F.getSubprogram())
    gepsink_append(To, Text::of(Described->getName()));
}

// For each access to data in global memory, lists the file and the line of each
// inlined function that holds it and whose name starts so, from the innermost
// on. An empty item follows those of one access.
void gepsink_inlined_calls(Run *R, Text Callee, Appender *Places) {
  for (const Instruction &I : instructions(R->F)) {
    if (!I.getDebugLoc() || !accessesData(I))
      continue;
    for (DILocation *At = I.getDebugLoc(); At->getInlinedAt();
         At = At->getInlinedAt()) {
      DISubprogram *Called = At->getScope()->getSubprogram();
      if (Called->getName().starts_with(Callee.ref()))
        appendItem(Places,
                   (pathOf(*Called) + ":" + Twine(Called->getLine())).str());
    }
    appendItem(Places, "");
  }
}

// That of a global, or of a kernel's parameter. Only there does each parameter
// of the source stay one argument.
void gepsink_source_name(Run *R, Value *V, Appender *To) {
  if (isa<GlobalVariable>(V))
    return gepsink_demangle(Text::of(V->getName()), false, To);
  auto *Parameter = dyn_cast<Argument>(V);
  if (!Parameter)
    return;
  StringRef Name = Parameter->getName();
  if (DISubprogram *Described = R->F.getSubprogram())
    for (const auto *Node : Described->getRetainedNodes())
      if (auto *Variable = dyn_cast<DILocalVariable>(Node))
        if (Variable->getArg() == Parameter->getArgNo() + 1)
          Name = Variable->getName();
  gepsink_append(To, Text::of(Name));
}
}
