// memq cannot see whether a member is public. It promises what the unread bytes hold, and says how to name them, so
// that the user can decide. With ADVISED, they are dropped.
// cc: -O0
#include <stdlib.h>

struct node {
    long value;
#ifndef ADVISED
    long line, column;
#endif
};

static volatile long sink;

int main(void) {
    struct node *nodes = malloc(10000 * sizeof *nodes);
    for (int i = 0; i < 10000; i++) nodes[i] = (struct node){.value = i};
    for (int i = 0; i < 10000; i++) sink = nodes[i].value;
    free(nodes);
    return 0;
}

// query: SELECT kind, peak_fall_bytes, instr(message, '--collect=variables') > 0 FROM findings
// expect: unread|160000|1
