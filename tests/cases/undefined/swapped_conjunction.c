// A compiler may test `b` before `a` in `a && b`. That is an error only if `a` then turns out true.
// memq: --collect=errors
#include <stdlib.h>
#define NOIPA __attribute__((noipa))

static volatile int sink;

#define BOTH(name, first_jump)                                                                               \
    NOIPA static void name(int is_set, int value) {                                                          \
        __asm__ goto("cmp $7, %1; " first_jump " %l[no]; test %0, %0; jz %l[no]" ::"r"(is_set), "r"(value)   \
                     : "cc" : no);                                                                           \
        sink = 1;                                                                                            \
    no:;                                                                                                     \
    }
BOTH(unset_and_equal, "jne")
BOTH(unset_and_unequal, "je")
BOTH(set_and_equal, "jne")
BOTH(set_and_unequal, "je")

int main(void) {
    int *volatile value = malloc(sizeof *value);
    unset_and_equal(0, *value);  // NOLINT(*CallAndMessage)
    unset_and_unequal(0, *value);
    set_and_equal(1, *value);
    set_and_unequal(1, *value);
    free(value);
    return 0;
}

// query: SELECT kind, function FROM errors ORDER BY id
// expect: undefined_branch|set_and_equal
// expect: undefined_branch|set_and_unequal
