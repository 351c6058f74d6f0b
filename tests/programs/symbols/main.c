// With other.c, a program that has inlined calls, cold parts, statics of the same name and dead code.
#include <stdio.h>
#include <stdlib.h>

#include "../symbols/twice.h"

long totals[8];

__attribute__((noinline)) static int helper(int n) {
    static int calls;
    int doubled = twice(n + rand());
    if (doubled == 42) {
        complain("main");
        complain("again");
    }
    return doubled + calls++;
}

int main(int argc, char **argv) {
    totals[argc % 8] = helper(argc) + other(atoi(argv[0]));
    return printf("%ld\n", totals[1]) < 0;
}
