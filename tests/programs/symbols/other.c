#include <stdio.h>

#include "twice.h"

#define TIMES_8(x) x x x x x x x x

// Once discarded, its debug info starts at address 0 and is long enough to overlap the code that was kept.
void never_called(void) { TIMES_8(TIMES_8(TIMES_8(puts("a"); puts("b");))) }

__attribute__((noinline)) void complain(const char *what) { puts(what); }

__attribute__((noinline)) static int helper(int n) {
    int doubled = twice(n);
    if (doubled == 7 * rand()) {
        complain("other");
        complain("again");
    }
    return doubled;
}

int other(int n) { return helper(n) + 1; }
