// A block that a thread-local variable of the main thread holds says so.
#include <stdlib.h>

__thread void *volatile kept;

int main(void) {
    kept = malloc(123);
    return 0;
}

// query: SELECT kind, root FROM leaks WHERE size = 123
// expect: reachable|thread-local storage of thread 1
