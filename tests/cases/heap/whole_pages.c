// pvalloc rounds up to whole pages, though Valgrind's own replacement would abort.
#include <malloc.h>
#include <stdlib.h>

int main(void) {
    volatile char *pages = pvalloc(5000);
    pages[8191] = 1;
    free((void *)pages);
    return 0;
}

// query: SELECT allocator, size, address % 4096, writes, freed_at > 0 FROM objects WHERE kind = 'heap' AND function = 'main'
// expect: pvalloc|8192|0|1|1
