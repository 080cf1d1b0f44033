// A gfx942 interpreter. It reads commands from standard input; numbers are
// decimal.
//
//   code ADDRESS SIZE, then SIZE bytes    the listing of the image at ADDRESS
//   bytes BEGIN ORIGIN HEX                a region with these bytes
//   buffer BEGIN ORIGIN END CONTENTS      a region with generated contents
//   group COUNT SCALAR...                 a workgroup for the next run
//   run ENTRY STEP_LIMIT LDS SCRATCH X Y Z FILL
//
// Every run starts from the regions' initial contents, and prints a line of
// JSON. FILL is the byte that LDS and scratch hold before they are written; it
// changes what registers hold too.
#include "program.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace {

/// Executions a wave from which an instruction counts as fully repeated.
constexpr double EnoughTrips = 32;
/// A launch may touch a line of memory for each step, within these limits.
constexpr u64 LeastLines = 300'000, MostLines = 4'000'000;

void printProfile(const Program &program, const Profile &profile,
                  const Device &device) {
  u64 executed[UnitCount] = {}, issueCycles[UnitCount] = {}, steps = 0;
  double size = 0, covered = 0, repeated = 0;
  for (size_t i = 0; i < program.steps.size(); ++i) {
    const Timing &timing = program.steps[i].timing;
    steps += profile.executions[i];
    executed[int(timing.unit)] += profile.executions[i];
    issueCycles[int(timing.unit)] += profile.executions[i] * timing.issueCycles;
    if (timing.unit == Unit::None)
      continue;
    double trips = double(profile.useful[i]) / profile.waves;
    size += 1;
    covered += trips > 0;
    repeated += trips > 1 ? std::log(std::min(trips, EnoughTrips)) /
                                std::log(EnoughTrips)
                          : 0;
  }
  auto sum = [](const u64 *byUnit, auto... units) {
    return (byUnit[int(units)] + ...);
  };
  auto field = [](const char *name, auto value) {
    std::cout << std::quoted(name) << ':' << value << ',';
  };

  using enum Unit;
  std::cout << '{';
  field("fault", std::quoted(profile.fault));
  field("waves", profile.waves);
  field("steps", steps);
  field("instructions", steps - sum(executed, None));
  field("vector_alu", sum(executed, VectorAlu));
  field("scratch_accesses", sum(executed, Scratch));
  field("vector_cycles",
        sum(issueCycles, VectorAlu, Matrix, Lds, VectorMemory, Scratch));
  field("scalar_cycles", sum(issueCycles, Scalar, ScalarMemory));
  field("lone_wave_cycles", profile.cycles);
  field("coverage", covered / size);
  field("repetition", repeated / size);
  field("lane_use",
        double(profile.activeLanes) / WaveSize / std::max<u64>(steps, 1));
  field("lds_written", device.ldsWritten.count() * LdsGranule);
  field("races", device.memory.races);
  field("misaligned", device.misaligned);
  field("zero_divisors", device.zeroDivisors);
  std::cout << "\"changes\":[";
  const char *separator = "";
  for (auto [region, changes] : device.memory.changes()) {
    std::cout << separator << '[' << region << ',' << changes.words << ','
              << changes.digest << ']';
    separator = ",";
  }
  std::cout << "]}" << std::endl;
}

template <class T> T next() {
  T value;
  if (!(std::cin >> value))
    throw std::runtime_error("malformed command");
  return value;
}

Program readProgram() {
  std::string text(next<size_t>(), '\0');
  std::cin.ignore().read(text.data(), text.size());
  std::istringstream listing(text);
  return Program(parseListing(listing));
}

Region readRegion(bool generated) {
  Region region{.begin = next<u64>(), .origin = next<u64>()};
  if (generated) {
    region.end = next<u64>();
    region.contents = contentsNamed(next<std::string>());
    return region;
  }
  auto hex = next<std::string>();
  for (size_t i = 0; i < hex.size(); i += 2)
    region.bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
  region.end = region.begin + region.bytes.size();
  return region;
}

void serve() {
  std::optional<Program> program;
  u64 imageAddress = 0;
  Regions regions;
  std::vector<std::vector<u32>> groups;
  for (std::string command; std::cin >> command;) {
    if (command == "code") {
      imageAddress = next<u64>();
      program = readProgram();
    } else if (command == "bytes" || command == "buffer") {
      Region region = readRegion(command == "buffer");
      regions[region.begin >> RegionShift] = region;
    } else if (command == "group") {
      for (u32 &scalar : groups.emplace_back(next<size_t>()))
        scalar = next<u32>();
    } else if (command == "run") {
      Dispatch dispatch{next<u64>(),
                        next<u64>(),
                        next<u32>(),
                        next<u32>(),
                        {next<u32>(), next<u32>(), next<u32>()},
                        u8(next<u32>()),
                        std::move(groups)};
      groups.clear();
      u64 lines = std::clamp(dispatch.stepLimit, LeastLines, MostLines);
      Device device{Memory(regions, lines), imageAddress};
      printProfile(program.value(), program.value().run(dispatch, device),
                   device);
    } else {
      throw std::runtime_error("unknown command " + command);
    }
  }
}

} // namespace

extern "C" u8 gepsink_interpret() {
  std::ios::sync_with_stdio(false);
  try {
    serve();
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
  return 0;
}
