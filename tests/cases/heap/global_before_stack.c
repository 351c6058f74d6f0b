// A list that a global holds is named after it, though the stack points nearer to its end.
#include <stdlib.h>

static void *volatile list;

int main(void) {
    void *volatile oldest = NULL;
    for (int i = 0; i < 50; i++) {
        void *volatile *node = malloc(88);
        *node = list;
        list = (void *)node;
        if (!oldest) oldest = list;
    }
    exit(!oldest);
}

// query: SELECT root, count(*), count(held_by) FROM leaks WHERE size = 88 GROUP BY root
// expect: list|50|49
