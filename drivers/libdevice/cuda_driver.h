// The CUDA driver, which is loaded at run time, and what it says of each card. Nothing here needs a CUDA toolkit.
#pragma once

#include "core/cell.h"

namespace ulpscope::cuda {

using Handle = void *;
using Address = uint64_t;

/// Null if there is no driver, or it has no such function. Give the name that `cuda.h` maps a call to.
void *driverFunction(const char *name);

/// Returns 0, or the number of an error.
template <typename... Arguments> int tryCall(const char *name, Arguments... arguments) {
  constexpr int notFound = 500;
  void *function = driverFunction(name);
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : notFound;
}

/// Unless `error` is 0, stops the cell with this status and the driver's own words.
void check(Status status, const char *name, int error);

template <typename... Arguments> void call(const char *name, Arguments... arguments) {
  check(Status::Failed, name, tryCall(name, arguments...));
}

/// For a call whose error is no fault of the cell's code.
template <typename... Arguments> void require(const char *name, Arguments... arguments) {
  check(Status::Unavailable, name, tryCall(name, arguments...));
}

/// If the driver's compiler refuses the PTX, the cell fails with its reason.
Handle loadModule(const std::string &ptx);

struct Target {
  /// 86 for compute capability 8.6.
  int capability = 0;
  /// 12040 for CUDA 12.4.
  int driverVersion = 0;
};

struct Card {
  /// The driver's handle.
  int device = 0;
  Target target;
  /// Its model, its capability and the driver's version.
  std::string description;
  /// Its place on the PCI bus, which is the same for every process, whatever `CUDA_VISIBLE_DEVICES` is.
  std::string bus;
  /// It admits one process at a time.
  bool isExclusive = false;
};

/// False with no driver, or with one that says that it has no card. One that fails in another way may have some.
bool mayHaveCards();

// These throw `unavailable`, saying why.
int cardCount();
/// `name` is `cuda:N`, or `cuda` for the first.
Card findCard(const std::string &name);

} // namespace ulpscope::cuda
