// The C++ half of the `llvm` module: accessors for what LLVM's C API lacks.
// They decide nothing. ffi.rs declares the same functions and layouts.

#ifndef GEPSINK_SHIM_H
#define GEPSINK_SHIM_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class TargetMachine;
}

namespace gepsink {

constexpr unsigned SharedSpace = 3;

// Whether this LLVM has the member. A vendor's LLVM is branched between two
// releases, so its version does not tell. Only a template can act on the answer.
#define GEPSINK_HAS(Class, Member)                                             \
  gepsink::isCallable<Class>([](auto *It) -> decltype(void(It->Member)) {})
template <class Class, class Use> constexpr bool isCallable(Use) {
  return std::is_invocable_v<Use, Class *>;
}

// Borrowed bytes.
struct Text {
  const char *Data;
  size_t Size;

  static Text of(llvm::StringRef S) { return {S.data(), S.size()}; }
  llvm::StringRef ref() const { return {Data, Size}; }
};

// A Rust Vec<u8>.
struct Appender;

// One run of a pass on one function.
struct Run {
  llvm::Function &F;
  llvm::FunctionAnalysisManager &Analyses;
  // Null if the host has none.
  llvm::TargetMachine *Machine;
  // No pass will change the later functions before this one gets them.
  bool IsFirstPass = true;
  bool HasNewBlocks = false;
};

// The product of the values of F's annotations whose keys start with Name.
std::optional<uint32_t> nvvmAnnotation(const llvm::Function &F,
                                       llvm::StringRef Name);

// The global that an entry of named metadata is about, if any.
const llvm::GlobalValue *globalOf(const llvm::MDNode &Entry);

// Whether F is NVPTX code that only OpenMP's run time calls, through a pointer,
// after a link of machine code. So flang leaves the body of each loop.
bool isCallback(const llvm::Function &F);

// The kernels that reach F, or F if it is one or a callback, with all the
// constants, globals and functions that they refer to, and the kernels that
// change how those are compiled.
llvm::SetVector<const llvm::Constant *> compiledWith(const llvm::Function &F);

// Returns whether there was one.
bool removeLinkMarker(llvm::Module &M);

extern "C" void gepsink_append(Appender *To, Text Bytes);

// Appends one text of a list.
inline void appendItem(Appender *To, llvm::StringRef Item) {
  gepsink_append(To, Text::of(Item));
  gepsink_append(To, {"", 1});
}

} // namespace gepsink

#endif
