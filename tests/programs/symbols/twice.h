#include <stdlib.h>

int other(int n);
__attribute__((cold)) void complain(const char *what);

__attribute__((always_inline)) static inline int noisy(int n) { return n ^ rand(); }

__attribute__((always_inline)) static inline int twice(int n) { return 2 * noisy(n); }
