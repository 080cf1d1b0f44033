// What passes between the interpreters and the program around them.
// src/interpreter.rs declares the same types.
#pragma once

#include "bits.h"

#include <array>
#include <string_view>

template <class T> struct Slice {
  const T *data;
  size_t size;

  template <class Range> static Slice of(const Range &range) {
    return {range.data(), range.size()};
  }
  const T *begin() const { return data; }
  const T *end() const { return data + size; }
};

using Triple = std::array<u32, 3>;

/// Global memory is made a line at a time, when that is first touched.
constexpr int LineSize = 128;

struct Dispatch {
  const void *memory;
  /// Gives a line what it holds at the start. False if there is no such line.
  bool (*fillLine)(const void *memory, u64 address, u8 *line);
  Slice<Triple> groups;
  Triple block;
  u32 sharedBytes, scratchBytes; // of a workgroup, and of a lane
  u64 stepLimit;                 // instructions a wave
  u8 fill; // what on-chip memory holds before it is written
};

/// Sums over the waves of a launch.
struct Counts {
  u64 waves, activeLanes;
  u64 instructions, vectorAlu, scratchAccesses;
  u64 sharedWritten; // bytes, in whole granules
  u64 races, misaligned, zeroDivisors, strayConstants;
};

struct StepProfile {
  Slice<char> text;
  bool isWork; // it counts towards coverage
  u64 executions = 0;
  u64 useful = 0; // the executions in which a lane was active
};

struct WrittenLine {
  u64 address;
  const u8 *data;
};

template <class Traffic> struct Report {
  Slice<char> fault;
  Counts counts;
  Slice<StepProfile> steps;
  Slice<WrittenLine> written;
  Traffic traffic;
};

/// A report lasts only as long as this call.
template <class Traffic>
using Receiver = void (*)(void *context, const Report<Traffic> *report);
