// What dlopen and setenv keep through interior pointers is not possibly lost.
#include <dlfcn.h>
#include <stdlib.h>

int main(void) {
    for (char value[] = "a"; *value <= 'z'; ++*value) setenv("LETTER", value, 1);
    return !dlopen("libm.so.6", RTLD_NOW);
}

// query: SELECT DISTINCT kind FROM leaks
// expect: reachable
