// Built with and without -DNEW, it has a site that grows, one that shrinks, one that comes, one that goes,
// and two that differ only far from the allocation. It allocates more for each line of its input.
#include <stdio.h>
#include <stdlib.h>

static void *volatile last;

#define ALLOCATES(name)                                                                                      \
    __attribute__((noinline)) static void name(size_t size) { last = malloc(size); }

ALLOCATES(grows)
ALLOCATES(shrinks)
ALLOCATES(stays)
ALLOCATES(shared)
ALLOCATES(per_line)

__attribute__((noinline)) static void wraps(size_t size) { shared(size); }
__attribute__((noinline)) static void left(size_t size) { wraps(size); }
__attribute__((noinline)) static void right(size_t size) { wraps(size); }

#ifdef NEW
ALLOCATES(comes)
enum { MORE = 1 };
#else
ALLOCATES(goes)
enum { MORE = 0 };
#endif

int main(void) {
    grows(1000 + 5000 * MORE);
    shrinks(4000 - 3000 * MORE);
    stays(9000);
    // It allocates more than `right`, and keeps less.
    for (int round = 0; round < 2; round++) {
        left(round ? 100 + 50 * MORE : 500);
        if (!round) free(last);
    }
    right(200 + 20 * MORE);
#ifdef NEW
    comes(700);
#else
    goes(400);
#endif
    for (char line[16]; puts("ready"), fflush(stdout), fgets(line, sizeof line, stdin);) per_line(64);
    return 0;
}
