// Which lanes of a warp run next. Lanes that take different sides of a branch
// become separate paths, and join again only where the code says so.
#pragma once

#include "bits.h"

#include <vector>

namespace sm_90 {

using Mask = u32; // a bit for each lane

class Paths {
public:
  enum class Wait { Nothing, Convergence, Warp, Block };

  explicit Paths(Mask lanes) : active(lanes), live(lanes) {}

  void jump(Mask lanes, u32 target);
  void exit(Mask lanes);
  /// `subject` is the number of a convergence barrier, or a mask of lanes.
  void wait(Mask lanes, Wait reason, u32 subject = 0);

  /// Makes another path active. Fails if all have ended or wait for the block.
  bool resume();
  void passBlockBarrier();

  u32 pc = 0; // the address of the active path's next instruction
  Mask active, live;
  Mask members[16] = {}; // of each convergence barrier

private:
  struct Path {
    Mask lanes;
    u32 pc;
    Wait reason;
    u32 subject;
  };

  Mask waitingLike(const Path &path) const;
  bool mayRun(const Path &path) const;
  void release(Path path);

  std::vector<Path> parked; // the latest runs first, so regions nest
};

} // namespace sm_90
