// tenant STEPS: takes the steps that the letters name. Another order gives the same code and sites other ids.
#include <memq.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "apart.h"
#include "false_sharing.h"

struct link {
    char tag;
    struct link *next;
    char flag;
};

struct link *volatile chain;
char *volatile lost;

APART static void lengthen(int count) {
    for (int i = 0; i < count; i++) {
        struct link *link = malloc(sizeof *link);
        if (!link) abort();
        link->tag = chain ? chain->tag : 1;
        link->next = chain;
        chain = link;
    }
}

APART static void recycle(size_t size) {
    for (int i = 0; i < 200; i++) free(opaque(malloc(size)));
}

APART static void stretch(size_t size) { free(opaque(realloc(opaque(malloc(size)), 2 * size))); }

APART static void lose_and_overrun(size_t size) {
    lost = opaque(malloc(size));
    write_bytes(lost + size, 1);
    lost = NULL;
}

// The child takes the remaining steps too, and its parent waits for that.
APART static void split(void) {
    if (fork()) wait(NULL);
}

int main(int argc, char **argv) {
    for (int i = 0; argc > 1 && argv[1][i]; i++) {
        MEMQ_PHASE("step");
        if (argv[1][i] == 'l') lengthen(2500 + i);
        if (argv[1][i] == 'r') recycle(10000 + i);
        if (argv[1][i] == 's') stretch(100 + i);
        if (argv[1][i] == 'o') lose_and_overrun(1000 + i);
        if (argv[1][i] == 't') share();
        if (argv[1][i] == 'f') split();
    }
    return 0;
}
