// A function that returns its block cannot put it on the stack, so the advice also names the change that it can make.
// With ADVISED, the caller passes a buffer in.
// cc: -O0
#include <stdlib.h>
#include <string.h>

enum { SIZE = 32 };
static volatile char sink;

static char *name_in(char *buffer) { return memset(buffer ? buffer : malloc(SIZE), 'a', SIZE); }

int main(void) {
    for (int i = 0; i < 2000; i++) {
#ifdef ADVISED
        char buffer[SIZE];
        sink = *name_in(buffer);
#else
        char *name = name_in(NULL);
        sink = *name;
        free(name);
#endif
    }
    return 0;
}

// query: SELECT function, kind, count, instr(message, 'let the caller pass') > 0 FROM findings
// expect: name_in|temporary|2000|1
