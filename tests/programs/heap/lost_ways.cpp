// Loses blocks of 101 to 107 bytes, each in another way. The first holds one of 200.
#include "apart.h"

static char *volatile cursor;

static inline __attribute__((always_inline)) void *inlined() { return calloc(1, 102); }

APART static void *by_a_tail_jump() { return malloc(105); }

APART static void deep(int depth) {
    if (depth) deep(depth - 1);
    opaque_or_null(depth ? nullptr : malloc(106));
}

APART static void lose() {
    void *aligned = nullptr;
    *static_cast<void *volatile *>(opaque(new char[101])) = malloc(200);
    opaque(inlined());
    opaque(realloc(opaque_or_null(nullptr), 103));
    if (posix_memalign(&aligned, 64, 104)) abort();
    opaque(by_a_tail_jump());
    deep(30);
    cursor = static_cast<char *>(malloc(107)) + 5;  // NOLINT(bugprone-misplaced-pointer-arithmetic-in-alloc)
}

int main() { lose(); }
