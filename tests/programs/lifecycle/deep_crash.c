// Loads and unloads a library, deletes the file that is its argument, and crashes under qsort.
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

int *volatile nowhere;

static int compare(const void *a, const void *b) { return *nowhere + (a < b); }

static __attribute__((noinline)) int least(void) {
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compare);
    return numbers[0];
}

int main(int argc, char **argv) {
    for (int i = 0; i < 2; i++) dlclose(dlopen("libm.so.6", RTLD_NOW));
    return unlink(argv[argc - 1]) + least();
}
