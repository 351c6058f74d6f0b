// A change at a line does away with all the blocks that come and go there, not only those that show the symptom.
// Those that the line allocates for keeping stay.
// With ADVISED, the marks are on the stack.
// cc: -O0
#include <stdlib.h>
#include <string.h>

enum { SIZE = 24, ROUNDS = 1500 };

static volatile char sink;

static char *use(char *block) {
    memset(block, 1, SIZE);
    for (int i = 0; i < SIZE; i++) sink = block[i];
    return block;
}
static char *make(void) { return use(malloc(SIZE)); }

#ifdef ADVISED
#define MARK(name) use((char[SIZE]){0})
#define UNMARK(name)
#else
#define MARK(name) char *name = make()
#define UNMARK(name) free(name)
#endif

int main(void) {
    static char *volatile kept[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        MARK(outer);
        MARK(inner);
        for (int j = 0; j < 1000; j++) sink = 0;
        UNMARK(inner);
        UNMARK(outer);
        kept[i] = make();
    }
    return !kept[0];
}

// query: SELECT function, kind, count, message GLOB '1,500 of 1,500 * In all, 3,000 *' FROM findings
// expect: make|temporary|3000|1
