// Connects the passes, which are Rust values, to the host's pass builder.

#include "managers.h"
#include "shim.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include GEPSINK_PLUGIN_HEADER

#include <atomic>

using namespace llvm;
using namespace gepsink;

static_assert(sizeof(PassPluginLibraryInfo) ==
              GEPSINK_INFO_WORDS * sizeof(void *));

struct RustPass;

// The values of `Phase` in Rust.
enum class Phase : uint32_t { Compile, BeforeLink, Last };

extern "C" {
// Null if the name is not one of ours.
RustPass *gepsink_pass_parse(Text Name);
RustPass *gepsink_pass_automatic(Phase When);
void gepsink_pass_drop(RustPass *Pass);
void gepsink_pass_print(const RustPass *Pass, raw_ostream *OS);
uint32_t gepsink_pass_kind(const RustPass *Pass);
bool gepsink_pass_run(const RustPass *Pass, Run *R);
void gepsink_pass_skipped(Run *R);
}

namespace {

// PassBuilder has no getter for its target machine. An explicit instantiation
// may name a private member.
TargetMachine *machineOf(PassBuilder &Builder);
template <TargetMachine *PassBuilder::*Member> struct MachineAccess {
  friend TargetMachine *machineOf(PassBuilder &Builder) {
    return Builder.*Member;
  }
};
template struct MachineAccess<&PassBuilder::TM>;

// In the order of `Pass::kind`.
constexpr StringLiteral Names[] = {"gepsink",
                                   "sink-gep-const-offset",
                                   "merge-gep-const-offset",
                                   "split-gep-const-offset",
                                   "print<gepsink>",
                                   "print<gep-subscripts>",
                                   "record-gepsink-options"};

// The pass manager tells passes apart by their C++ type.
template <size_t Kind> struct Pass : PassInfoMixin<Pass<Kind>> {
  std::shared_ptr<RustPass> Rust;
  TargetMachine *Machine;
  bool IsFirst = true;

  Pass(RustPass *Rust, TargetMachine *Machine)
      : Rust(Rust, gepsink_pass_drop), Machine(Machine) {}

  static StringRef name() { return Names[Kind]; }
  static bool isRequired() { return name().starts_with("print"); }

  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    gepsink_pass_print(Rust.get(), &OS);
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    Run R{F, Analyses, Machine, IsFirst};
    if (!gepsink_pass_run(Rust.get(), &R))
      return PreservedAnalyses::all();
    return R.HasNewBlocks ? PreservedAnalyses::none()
                          : PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

struct MarkerRemover : PassInfoMixin<MarkerRemover> {
  static StringRef name() { return "remove-link-marker"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return removeLinkMarker(M) ? PreservedAnalyses::none()
                               : PreservedAnalyses::all();
  }
};

// Calls Use with the Pass of the right type.
template <size_t Kind = 0, class User>
void withPass(RustPass *Rust, TargetMachine *Machine, User Use) {
  if constexpr (Kind < std::size(Names)) {
    if (gepsink_pass_kind(Rust) == Kind)
      Use(Pass<Kind>(Rust, Machine));
    else
      withPass<Kind + 1>(Rust, Machine, Use);
  }
}

std::string textOf(ModulePassManager &Passes) {
  std::string Text;
  raw_string_ostream OS(Text);
  Passes.printPipeline(OS, [](StringRef Class) { return Class; });
  return Text;
}

void addAutomaticPass(ModulePassManager &Passes, Phase When,
                      TargetMachine *Machine) {
  // There is no FunctionPassManager here. In LLVM 18 its run() would be compiled
  // into the plugin, with type ids that the host's instrumentation doesn't know.
  ModulePassManager Ours;
  withPass(gepsink_pass_automatic(When), Machine, [&](auto OnFunction) {
    if (OnFunction.name() == Names[0])
      Ours.addPass(MarkerRemover());
    Ours.addPass(createModuleToFunctionPassAdaptor(std::move(OnFunction)));
  });
  // A host that is given the plugin twice calls back twice.
  if (!StringRef(textOf(Passes)).contains(textOf(Ours)))
    Passes.addPass(std::move(Ours));
}

// The pass manager keeps a function from the planner without a word. Before
// LLVM 20 a plugin has its own type ids, so the cast fails and nothing is said.
void remarkOnSkip(StringRef Pass, Any Unit) {
  auto *Skipped = any_cast<const Function *>(&Unit);
  if (Pass != Names[0] || !Skipped)
    return;
  FunctionAnalysisManager None;
  Run R{const_cast<Function &>(**Skipped), None, nullptr};
  gepsink_pass_skipped(&R);
}

std::atomic<bool> HostHasOptimizer;

void registerCallbacks(PassBuilder &Builder) {
  HostHasOptimizer = true;
  TargetMachine *Machine = machineOf(Builder);
  if (auto *Instrumentation = Builder.getPassInstrumentationCallbacks()) {
    for (StringRef Name : Names)
      Instrumentation->addClassToPassName(Name, Name);
    Instrumentation->addClassToPassName(MarkerRemover::name(),
                                        MarkerRemover::name());
    Instrumentation->registerBeforeSkippedPassCallback(remarkOnSkip);
  }

  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == MarkerRemover::name())
          Passes.addPass(MarkerRemover());
        return Name == MarkerRemover::name();
      });

  Builder.registerPipelineParsingCallback(
      [Machine](StringRef Name, FunctionPassManager &Passes,
                ArrayRef<PassBuilder::PipelineElement> Inner) {
        RustPass *Rust =
            Inner.empty() ? gepsink_pass_parse(Text::of(Name)) : nullptr;
        if (Rust)
          withPass(Rust, Machine, [&](auto P) {
            P.IsFirst = Passes.isEmpty();
            Passes.addPass(std::move(P));
          });
        return Rust != nullptr;
      });

  auto AddIfOptimizing = [Machine](ModulePassManager &Passes,
                                   OptimizationLevel Level, Phase When) {
    if (Level != OptimizationLevel::O0)
      addAutomaticPass(Passes, When, Machine);
  };
  Builder.registerOptimizerLastEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level, auto... Lto) {
        bool BeforeLink = ((Lto == ThinOrFullLTOPhase::ThinLTOPreLink ||
                            Lto == ThinOrFullLTOPhase::FullLTOPreLink) ||
                           ...);
        // Before LLVM 20 the callback is not told the phase, but loop-rotate was.
        if (sizeof...(Lto) == 0)
          BeforeLink = StringRef(textOf(Passes)).contains(";prepare-for-lto");
        bool IsAmdgpu = Machine && Machine->getTargetTriple().isAMDGCN();
        AddIfOptimizing(Passes, Level,
                        BeforeLink ? Phase::BeforeLink
                        : IsAmdgpu ? Phase::Compile
                                   : Phase::Last);
      });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level) {
        AddIfOptimizing(Passes, Level, Phase::Last);
      });
}

#if LLVM_PLUGIN_API_VERSION >= 2
// For llc, which builds no pipeline that a pass could join.
bool beforeCodeGen(Module &M, TargetMachine &Machine, CodeGenFileType,
                   raw_pwrite_stream &) {
  if (HostHasOptimizer || Machine.getOptLevel() == CodeGenOptLevel::None)
    return false;
  PassInstrumentationCallbacks Callbacks;
  Callbacks.addClassToPassName(Names[0], Names[0]);
  Managers All(&Machine, &Callbacks);
  StandardInstrumentations Standard(M.getContext(), false);
  Standard.registerCallbacks(Callbacks, &All.Modules);

  ModulePassManager Passes;
  addAutomaticPass(Passes, Phase::Last, &Machine);
  Passes.run(M, All.Modules);
  return false;
}
#endif

} // namespace

extern "C" {

void gepsink_register_passes(PassBuilder *Builder) {
  registerCallbacks(*Builder);
}

void gepsink_plugin_info(PassPluginLibraryInfo *Info, const char *Version) {
  *Info = {LLVM_PLUGIN_API_VERSION, "gepsink", Version, registerCallbacks};
#if LLVM_PLUGIN_API_VERSION >= 2
  Info->PreCodeGenCallback = beforeCodeGen;
#endif
}

void gepsink_write(raw_ostream *OS, Text Bytes) { *OS << Bytes.ref(); }
}
