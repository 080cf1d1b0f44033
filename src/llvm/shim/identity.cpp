// Writes down all that a trial's machine code depends on. identity.rs makes the
// text independent of the rest of the module.

#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gepsink;

namespace {

// LLVM's printer names structs, metadata and attributes without their contents.
struct Description {
  const Module &M;
  raw_ostream &OS;
  ModuleSlotTracker Slots{&M, /*ShouldInitializeAllMetadata=*/false};
  SetVector<Type *> Types{};
  SetVector<const User *> Users{};
  SetVector<const MDNode *> Nodes{};

  void add(const Value &V) {
    Types.insert(V.getType());
    if (auto *Wrapped = dyn_cast<MetadataAsValue>(&V))
      add(Wrapped->getMetadata());
    else if (auto *G = dyn_cast<GlobalValue>(&V))
      Types.insert(G->getValueType());
    else if (isa<Constant>(V))
      Users.insert(cast<User>(&V));
  }

  // Lines and variables change no instruction. Which instructions share them
  // can, and the numbers of the nodes show that.
  void add(const Metadata *MD) {
    if (isa_and_nonnull<MDTuple>(MD))
      Nodes.insert(cast<MDNode>(MD));
  }

  template <class Holder> void addAttached(const Holder &Owner) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Owner.getAllMetadata(Attached);
    for (auto [Kind, Node] : Attached)
      add(Node);
  }

  void print(const GlobalValue &G) {
    G.Value::print(OS, Slots);
    add(G);
    if (auto *F = dyn_cast<Function>(&G)) {
      for (const Argument &A : F->args())
        if (Type *Pointee = A.getPointeeInMemoryValueType())
          Types.insert(Pointee);
      for (const Instruction &I : instructions(F))
        Users.insert(&I);
    }
  }

  void printStructs() {
    for (size_t Next = 0; Next < Users.size(); ++Next) {
      const User *U = Users[Next];
      if (auto *Step = dyn_cast<GEPOperator>(U))
        Types.insert(Step->getSourceElementType());
      else if (auto *Slot = dyn_cast<AllocaInst>(U))
        Types.insert(Slot->getAllocatedType());
      Types.insert(U->getType());
      for (const Value *Operand : U->operands())
        add(*Operand);
    }
    for (size_t Next = 0; Next < Types.size(); ++Next) {
      Type *Ty = Types[Next];
      Types.insert(Ty->subtype_begin(), Ty->subtype_end());
    }
    // LLVM would print a struct that has no name with its address.
    DenseMap<Type *, unsigned> Numbers;
    auto Structs =
        make_filter_range(Types, [](Type *Ty) { return Ty->isStructTy(); });
    for (Type *Struct : Structs)
      Numbers.try_emplace(Struct, Numbers.size());
    for (Type *Struct : Structs) {
      OS << (cast<StructType>(Struct)->isPacked() ? "packed" : "struct");
      for (Type *Member : Struct->subtypes()) {
        for (; Member->isArrayTy(); Member = Member->getArrayElementType())
          OS << ' ' << Member->getArrayNumElements() << " x";
        if (Member->isStructTy())
          OS << " struct" << Numbers[Member];
        else
          OS << ' ' << *Member;
      }
      OS << '\n';
    }
  }

  void printAttributes(AttributeSet Attributes) {
    for (Attribute One : Attributes)
      if (!One.isStringAttribute() ||
          !One.getKindAsString().starts_with("gepsink"))
        OS << One.getAsString() << ' ';
    OS << '\n';
  }

  void printUseOrder(const Function &F) {
    DenseMap<const User *, unsigned> Numbers;
    for (const Instruction &I : instructions(F))
      Numbers.try_emplace(&I, Numbers.size());
    auto Print = [&](const Value &V) {
      if (V.hasNUsesOrMore(2))
        for (const Use &U : V.uses())
          OS << Numbers.lookup(U.getUser()) << ':' << U.getOperandNo() << ' ';
    };
    for_each(F.args(), Print);
    for_each(F, Print);
    for_each(instructions(F), Print);
  }

  void printDetails(const Function &F) {
    printAttributes(F.getAttributes().getFnAttrs());
    printUseOrder(F);
    addAttached(F);
    for (const Instruction &I : instructions(F)) {
      addAttached(I);
      if (auto *Call = dyn_cast<CallBase>(&I))
        printAttributes(Call->getAttributes().getFnAttrs());
    }
    if (DISubprogram *Described = F.getSubprogram())
      if (DICompileUnit *Unit = Described->getUnit())
        OS << unsigned(Unit->getEmissionKind()) << Unit->isOptimized() << '\n';
  }

  // Those about other globals than the given ones are left out.
  void printNamedMetadata(const SetVector<const Constant *> &Needed) {
    for (const NamedMDNode &List : M.named_metadata())
      for (const MDNode *Node : List.operands()) {
        const GlobalValue *About = globalOf(*Node);
        bool IsForCode = List.getName() == "llvm.module.flags" ||
                         List.getName().starts_with("nvvm");
        if (About ? Needed.contains(About) : IsForCode)
          add(Node);
      }
  }

  void printNodes() {
    for (size_t Next = 0; Next < Nodes.size(); ++Next) {
      Nodes[Next]->print(OS, Slots, &M);
      OS << '\n';
      for (const MDOperand &Operand : Nodes[Next]->operands())
        add(Operand.get());
    }
  }
};

// LLVM 23 has it in fragments.
template <class Asm> void printModuleAsm(raw_ostream &OS, const Asm &Given) {
  if constexpr (std::is_same_v<Asm, std::string>)
    OS << Given;
  else
    for (const auto &Fragment : Given)
      OS << Fragment.Asm;
}

} // namespace

extern "C" {

// Without Whole, only the function's own instructions and their types.
void gepsink_describe(Run *R, bool Whole, Appender *To) {
  std::string Printed;
  raw_string_ostream OS(Printed);
  const Module &M = *R->F.getParent();
  Description Out{M, OS};
  if (!Whole) {
    Out.print(R->F);
    Out.printStructs();
    return gepsink_append(To, Text::of(Printed));
  }
  OS << M.getDataLayoutStr() << '\n';
  printModuleAsm(OS, M.getModuleInlineAsm());
  auto Needed = compiledWith(R->F);
  // Their order in the module counts too.
  for (const GlobalValue &G : M.global_values())
    if (Needed.contains(&G)) {
      Out.print(G);
      if (auto *F = dyn_cast<Function>(&G))
        Out.printDetails(*F);
      else if (auto *Variable = dyn_cast<GlobalVariable>(&G))
        Out.addAttached(*Variable);
    }
  Out.printStructs();
  Out.printNamedMetadata(Needed);
  Out.printNodes();
  gepsink_append(To, Text::of(Printed));
}

// The other options of floating-point arithmetic are attributes of a function.
void gepsink_describe_machine(Run *R, Appender *To) {
  const TargetMachine *Machine = R->Machine;
  if (!Machine)
    return;
  appendItem(To, Machine->getTargetTriple().str());
  appendItem(To, Machine->getTargetCPU());
  appendItem(To, Machine->getTargetFeatureString());
  const TargetOptions &Options = Machine->Options;
  for (int Setting :
       {int(Machine->getOptLevel()), int(Machine->getRelocationModel()),
        int(Machine->getCodeModel()), int(Options.AllowFPOpFusion),
        int(Options.EnableFastISel), int(Options.EnableGlobalISel),
        int(Options.EnableIPRA), int(Options.TrapUnreachable),
        int(Options.NoTrapAfterNoreturn), int(Options.GuaranteedTailCallOpt),
        int(Options.LoopAlignment), int(Options.NoTrappingFPMath),
        int(Options.HonorSignDependentRoundingFPMathOption)})
    appendItem(To, std::to_string(Setting));
}

// Lists the names of LLVM's options that were given, from wherever they came.
void gepsink_given_llvm_options(Appender *Names) {
  for (auto &Entry : cl::getRegisteredOptions())
    if (Entry.second->getNumOccurrences())
      appendItem(Names, Entry.second->ArgStr);
}

// An option can only print its value, to standard output.
void gepsink_print_llvm_option(Text Name) {
  if (cl::Option *Given = cl::getRegisteredOptions().lookup(Name.ref()))
    Given->printOptionValue(Given->getOptionWidth(), /*Force=*/true);
  outs().flush();
}
}
