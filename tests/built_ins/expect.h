// Counts the checks of a test program.
#pragma once

#include <cstdio>

inline int checks = 0;
inline int failures = 0;

inline void Expect(bool holds, int line = __builtin_LINE()) {
  ++checks;
  failures += !holds;
  if (!holds) std::printf("line %d: wrong\n", line);
}

inline int Verdict() {
  std::printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
}
