// Calls through PLT stubs. Built with -no-pie, it takes malloc's address, so that libc's stub leads to its
// own.
#include <cstdlib>
#include <cstring>

static void *(*volatile allocate)(size_t);
static char *volatile copy;

__attribute__((noinline)) static void fail() { throw 1; }

int main(int, char **arguments) {
    allocate = malloc;
    for (int i = 0; i < 3; i++) {
        copy = strdup(arguments[0]);
        free(copy);
    }
    try {
        fail();
    } catch (int) {
        return 0;
    }
    return 1;
}
