// Operations that treat every lane alike, made from typed functions of one
// lane.
#pragma once

#include "wave.h"

#include <utility>

namespace gfx942 {

using Sources = std::array<Lanes, 3>;

struct LaneOperation {
  void (*apply)(Lanes &__restrict result, const Sources &__restrict sources);
  Type result;
  std::vector<Type> sources;

  /// A `bool` parameter stands for the lane's bit of a mask.
  template <class Function>
  LaneOperation(Function) : LaneOperation(Function(), &Function::operator()) {}

private:
  template <class T>
  static constexpr Type typeOf = {std::is_same_v<T, bool> ? 1 : 8 * sizeof(T),
                                  isFloat<T>};

  template <class Function, class Result, class... Parameters>
  LaneOperation(Function, Result (Function::*)(Parameters...) const)
      : result(typeOf<Result>), sources{typeOf<Parameters>...} {
    apply = [](Lanes &__restrict result, const Sources &__restrict sources) {
      [&]<size_t... Index>(std::index_sequence<Index...>) {
        for (int lane = 0; lane < WaveSize; ++lane)
          result[lane] =
              toBits(Function()(fromBits<Parameters>(sources[Index][lane])...));
      }(std::index_sequence_for<Parameters...>());
    };
  }
};

/// Keyed by opcode. Saturating forms have " clamp" appended.
using LaneOperations = std::map<std::string, LaneOperation>;

/// What "order_TYPE" yields. A comparison accepts a set of these.
enum Order : u32 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <class T>
constexpr auto order = [](T a, T b) -> u32 {
  return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
};

LaneOperations integerOperations();
LaneOperations floatOperations();

const LaneOperation &laneOperation(const std::string &name);

} // namespace gfx942
