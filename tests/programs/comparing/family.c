// A parent, two children and a grandchild, each of which treats the blocks that it inherits in its own way.
#include <memq.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "apart.h"
#include "false_sharing.h"

struct ticket {
    long number, spare;
};

void *volatile kept, *volatile tidied, *volatile dropped, *volatile freed_by_child, *volatile lost;
void *volatile mapping, *volatile of_child;

APART static void prepare(void) {
    kept = malloc(101);
    tidied = malloc(102);
    dropped = malloc(103);
    freed_by_child = malloc(104);
    lost = malloc(105);
    write_bytes((char *)lost + 105, 1);
    lost = NULL;
    mapping = mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

APART static void work(int rounds) {
    for (int i = 0; i < rounds; i++) {
        struct ticket *ticket = malloc(sizeof *ticket);
        if (!ticket) abort();
        *(volatile long *)&ticket->number = i;
        free(ticket);
        free(opaque(malloc(5000 + rounds + i)));
    }
}

APART static void beget(void (*live)(void)) {
    if (fork() == 0) {
        live();
        _exit(0);
    }
    wait(NULL);
}

APART static void grandchild(void) { work(1); }

APART static void first_child(void) {
    of_child = malloc(106);
    work(2);
    beget(grandchild);
    free(freed_by_child);
}

APART static void second_child(void) {
    dropped = NULL;
    work(4);
}

// With an argument, the parent ends by becoming that program.
int main(int argc, char **argv) {
    MEMQ_PHASE("start");
    prepare();
    share();
    MEMQ_PHASE("serve");
    work(8);
    beget(first_child);
    work(16);
    beget(second_child);
    work(32);
    free(tidied);
    return argc > 1 && execv(argv[1], argv + 1);
}
