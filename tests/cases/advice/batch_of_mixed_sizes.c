// Blocks that are all made first and then all freed did not each move to the last of them. A container moves
// to a block once.
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1000 };

static volatile char sink;

__attribute__((noipa)) static size_t size_of(int index) { return 300 + index / 10; }

int main(void) {
    static char *blocks[COUNT];
    for (int i = 0; i < COUNT; i++) blocks[i] = memset(malloc(size_of(i)), 1, size_of(i));
    for (int i = 0; i < COUNT; i++) {
        for (size_t at = 0; at < size_of(i); at++) sink = ((volatile char *)blocks[i])[at];
        free(blocks[i]);
    }
    return 0;
}

// query: SELECT container_growths <= 1 FROM sites WHERE function = 'main'
// expect: 1
// query: SELECT count(*) FROM findings WHERE kind = 'container_growth'
// expect: 0
