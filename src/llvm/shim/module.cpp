// Reads, walks and writes whole modules. Only the wheel's program has this: it
// is its own host.

#ifdef GEPSINK_PROGRAM

#include "managers.h"
#include "shim.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gepsink;

namespace {

// Null, with a message, if there is no back end for the module.
std::unique_ptr<TargetMachine> machineFor(Module &M, StringRef Processor,
                                          std::string &Error) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const Triple &Platform = M.getTargetTriple();
  const Target *Found = TargetRegistry::lookupTarget(Platform, Error);
  if (!Found)
    return nullptr;
  // This option makes the back end's data layout agree with Triton's.
  if (Platform.isNVPTX() && M.getDataLayout().getPointerSizeInBits(3) == 32)
    cl::getRegisteredOptions()["nvptx-short-ptr"]->addOccurrence(0, "", "");
  return std::unique_ptr<TargetMachine>(
      Found->createTargetMachine(Platform, Processor, "", {}, std::nullopt,
                                 std::nullopt, CodeGenOptLevel::Aggressive));
}

} // namespace

extern "C" {

// Reads text, which must end in a NUL past its size, or bitcode. Null if it
// can't. The module and its context last until the program ends.
Module *gepsink_module_read(Text Implied, Text Name, Text Bytes,
                            Appender *Error) {
  auto LayoutOf = [=](StringRef Platform,
                      StringRef Given) -> std::optional<std::string> {
    if (Platform.empty())
      Platform = Implied.ref();
    // AMDGPU has one layout. llvm-as may have stored only a part of it.
    if (Triple(Platform).isAMDGCN() ||
        (Triple(Platform).isNVPTX() && Given.empty()))
      return Triple(Platform).computeDataLayout();
    return std::nullopt;
  };
  SMDiagnostic Problem;
  auto M = parseIR(MemoryBufferRef(Bytes.ref(), Name.ref()), Problem,
                   *new LLVMContext, ParserCallbacks(LayoutOf));
  std::string Message;
  raw_string_ostream OS(Message);
  if (!M)
    Problem.print(nullptr, OS, false, false);
  else if (M->getTargetTriple().empty())
    M->setTargetTriple(Triple(Implied.ref()));
  gepsink_append(Error, Text::of(Message));
  return M.release();
}

bool gepsink_knows_processor(Run *R, Text Name) {
  return R->Machine->getMCSubtargetInfo()->isCPUStringValid(Name.ref());
}

// The name of the module's one function, if that is a well-formed intrinsic.
Text gepsink_module_intrinsic(Module *M) {
  SmallVector<Type *> Overloads;
  if (M->size() == 1 &&
      Intrinsic::getIntrinsicSignature(&*M->begin(), Overloads))
    return Text::of(M->begin()->getName());
  return {};
}

void gepsink_module_visit(Module *M, Text Processor, void *Visitor,
                          void (*Visit)(void *, Run *), Appender *Error) {
  std::string Message;
  auto Machine = machineFor(*M, Processor.ref(), Message);
  if (!Machine)
    return gepsink_append(Error, Text::of(Message));
  Managers All(Machine.get(), nullptr);
  for (Function &F : *M)
    if (!F.isDeclaration()) {
      Run R{F, All.Functions, Machine.get()};
      Visit(Visitor, &R);
      All.Functions.clear();
    }
}

// The file is replaced in one step, or not at all.
void gepsink_module_write(Module *M, Text Path, bool AsBitcode,
                          Appender *Error) {
  llvm::Error Failure = writeToOutput(Path.ref(), [&](raw_ostream &OS) {
    if (AsBitcode)
      WriteBitcodeToFile(*M, OS);
    else
      OS << *M;
    return llvm::Error::success();
  });
  gepsink_append(Error, Text::of(toString(std::move(Failure))));
}
}

#endif
