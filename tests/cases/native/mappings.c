// The native recorder follows mmap, mremap and a partial munmap, and a mapping holds what it points to.
// memq: --native
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

int main(void) {
    char *start = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start = mremap(start, 2 * PAGE, 10 * PAGE, MREMAP_MAYMOVE);
    munmap(start + PAGE, 2 * PAGE);
    *(void *volatile *)start = malloc(77);
    if (munmap(start + 1, PAGE) == 0 || mmap(NULL, 0, 0, 0, -1, 0) != MAP_FAILED) return 1;
    return mmap(NULL, 100, PROT_READ, MAP_PRIVATE, open("case", O_RDONLY), 0) == MAP_FAILED;
}

// query: SELECT size, freed_at IS NULL, previous_id IS NOT NULL, coalesce(name GLOB '*/case', 0) FROM objects WHERE kind = 'mmap' AND function = 'main' ORDER BY id
// expect: 8192|0|0|0
// expect: 40960|0|1|0
// expect: 4096|1|0|0
// expect: 28672|1|0|0
// expect: 100|1|0|1
// query: SELECT kind, root GLOB 'mapping *' FROM leaks
// expect: reachable|1
