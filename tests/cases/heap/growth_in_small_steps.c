// A buffer that grows 100,000 times in place keeps its byte states, and takes no longer with each step.
#include <stdlib.h>

static char *volatile text;

int main(void) {
    for (int size = 16; size <= 1600000; size += 16) {
        text = realloc(text, size);
        text[size - 1] = 1;
    }
    free(text);
    return 0;
}

// query: SELECT sum(allocs), sum(writes), sum(unwritten_bytes), sum(unread_bytes) FROM sites WHERE function = 'main'
// expect: 100000|100000|1500000|100000
// query: SELECT count(*) FROM notices WHERE kind = 'states_capped'
// expect: 1
