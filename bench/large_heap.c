// large_heap OBJECTS SIZE [SITES]: builds lists of that many blocks, by default from 64 sites, and writes
// half of each block. Then it answers each line of input with a line, so that a client can move it to a new
// instant. Telling 2^N sites apart takes --num-callers above N + 2.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LISTS = 64 };

struct node {
    struct node *next;
};

struct node *lists[LISTS];

// Each path has its own call stack, and so is a site.
__attribute__((noinline)) static struct node *allocate(size_t size, size_t path, int depth) {
    struct node *volatile node;
    if (!depth)
        node = malloc(size);
    else if (path % 2)
        node = allocate(size, path / 2, depth - 1);
    else
        node = allocate(size + sizeof *node, path / 2, depth - 1);
    return node;
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    size_t objects = strtoul(arguments[1], NULL, 10), size = strtoul(arguments[2], NULL, 10);
    size_t sites = count > 3 ? strtoul(arguments[3], NULL, 10) : LISTS;
    if (sites < 2) return 2;
    int depth = 64 - __builtin_clzl(sites - 1);
    for (size_t i = 0; i < objects; i++) {
        struct node *node = allocate(size, i % sites, depth);
        memset(node, 0, size / 2);
        node->next = lists[i % LISTS];
        lists[i % LISTS] = node;
    }
    char line[80];
    do {
        puts("ready");
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin));
    _Exit(0);
}
