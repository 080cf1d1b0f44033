#include "paths.h"

namespace sm_90 {

void Paths::jump(Mask lanes, u32 target) {
  if (lanes == active) {
    pc = target;
    return;
  }
  // The side with the lowest lane goes first, so that the order of their
  // accesses does not depend on how the compiler laid them out.
  if (lanes & active & -active) {
    lanes ^= active;
    std::swap(pc, target);
  }
  parked.push_back({lanes, target, Wait::Nothing, 0});
  active &= ~lanes;
}

void Paths::exit(Mask lanes) {
  active &= ~lanes;
  live &= ~lanes;
}

void Paths::wait(Mask lanes, Wait reason, u32 subject) {
  parked.push_back({lanes, pc, reason, subject});
  active &= ~lanes;
}

Mask Paths::waitingLike(const Path &path) const {
  Mask lanes = 0;
  for (const Path &other : parked)
    if (other.reason == path.reason && other.subject == path.subject)
      lanes |= other.lanes;
  return lanes;
}

bool Paths::mayRun(const Path &path) const {
  switch (path.reason) {
  case Wait::Nothing:
    return true;
  case Wait::Convergence:
    return !(members[path.subject] & live & ~waitingLike(path));
  case Wait::Warp:
    return !(path.subject & live & ~waitingLike(path));
  case Wait::Block:
    break;
  }
  return false;
}

/// Ends the wait of all that wait like `path`, and runs those at its address.
void Paths::release(Path path) {
  pc = path.pc;
  active = path.lanes;
  if (path.reason != Wait::Nothing)
    for (Path &other : parked)
      if (other.reason == path.reason && other.subject == path.subject) {
        other.reason = Wait::Nothing;
        active |= other.pc == pc ? other.lanes : 0;
      }
  std::erase_if(parked,
                [&](const Path &other) { return other.lanes & active; });
}

bool Paths::resume() {
  for (auto path = parked.rbegin(); path != parked.rend(); ++path)
    if (mayRun(*path))
      return release(*path), true;
  // Convergence is only a wish, which yields to the other kinds of wait.
  for (auto path = parked.rbegin(); path != parked.rend(); ++path)
    if (path->reason == Wait::Convergence)
      return release(*path), true;
  for (const Path &path : parked)
    if (path.reason == Wait::Warp)
      throw Fault("deadlock");
  return false;
}

void Paths::passBlockBarrier() {
  if (!parked.empty())
    release(parked.back());
}

} // namespace sm_90
