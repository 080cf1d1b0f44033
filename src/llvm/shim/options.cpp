// The plugin's options on the host's command line.

#include "shim.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"

#include <deque>

using namespace llvm;
using namespace gepsink;

namespace {

struct HostOptions {
  cl::opt<bool> DisableSink{"disable-sink-gep-const-offset",
                            cl::desc("Turn sink-gep-const-offset off")};
  cl::opt<std::string> FailOn{
      "gepsink-fail-on", cl::Hidden,
      cl::desc("For tests: fail just before this function is rewritten")};

  // Those of the parameters. Rust has their table, and checks their values.
  std::deque<std::string> Names;
  std::deque<cl::opt<bool>> Switches;
  std::deque<cl::list<std::string>> Valued;
};

// The first call registers them. That must wait until the host is known to be
// the right one.
HostOptions &options() {
  static HostOptions All;
  return All;
}

} // namespace

extern "C" {

void gepsink_register_options() { options(); }

// Value and Help must outlast the host. A switch has no Value.
void gepsink_add_option(Text Parameter, Text Value, Text Help) {
  HostOptions &All = options();
  StringRef Name = All.Names.emplace_back("gepsink-" + Parameter.ref().str());
  if (Value.Size)
    All.Valued.emplace_back(Name, cl::value_desc(Value.ref()),
                            cl::desc(Help.ref()));
  else
    All.Switches.emplace_back(Name, cl::ValueDisallowed, cl::desc(Help.ref()));
}

// Lists the parameters that were given, as a pipeline spells them.
void gepsink_command_line(Appender *Items) {
  auto NameOf = [](const cl::Option &O) { return O.ArgStr.split('-').second; };
  for (const auto &Option : options().Valued)
    for (const std::string &Value : Option)
      appendItem(Items, NameOf(Option).str() + "=" + Value);
  for (const auto &Switch : options().Switches)
    if (Switch)
      appendItem(Items, NameOf(Switch));
}

bool gepsink_sink_is_disabled() { return options().DisableSink; }

bool gepsink_must_fail(Run *R) {
  return R->F.hasName() && R->F.getName() == options().FailOn;
}
}
