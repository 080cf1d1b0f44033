// What the source calls a function or a value, and where it has them.

#include "shim.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace gepsink;

extern "C" {

// A function's name has no parameters and no result.
void gepsink_demangle(Text Symbol, Appender *To) {
  std::string Mangled = Symbol.ref().str();
  ItaniumPartialDemangler Parts;
  if (Symbol.ref().starts_with("_Z") &&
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
  SmallString<128> Path;
  if (Scope && sys::path::is_relative(Scope->getFilename()))
    Path = Scope->getDirectory();
  sys::path::append(Path, Scope ? Scope->getFilename()
                                : R->F.getParent()->getSourceFileName());
  gepsink_append(File, Text::of(Path));
  return Line;
}

// That of a global, or of a kernel's parameter. Only there does each parameter
// of the source stay one argument.
void gepsink_source_name(Run *R, Value *V, Appender *To) {
  if (isa<GlobalVariable>(V))
    return gepsink_demangle(Text::of(V->getName()), To);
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
