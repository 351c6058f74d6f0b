// Fills a heap with this many blocks, and forks ten children that only sleep.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 10 };

long **blocks;

int main(int argc, char **argv) {
    long count = argc > 1 ? atol(argv[1]) : 1;
    blocks = malloc(count * sizeof *blocks);
    for (long i = 0; i < count; i++) *(blocks[i] = malloc(4 * sizeof(long))) = i;
    for (int i = 0; i < CHILDREN; i++)
        if (fork() == 0) _exit(usleep(100000));
    while (wait(NULL) > 0) continue;
}
