// Gives the heap a known history: a peak of several sites, recursion, mappings that move, a second thread,
// and live blocks of every leak kind. It then says "ready" and waits for the end of its input.
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "apart.h"

#define PAGE ((size_t)4096)

struct link {
    struct link *volatile next;
};

struct link *volatile chain;
char *volatile interior;
static struct link *volatile lost;

APART static void *descend(int depth);

APART static void *bounce(int depth) { return opaque(descend(depth)); }

// Allocates 100 bytes at each of its levels.
APART static void *descend(int depth) {
    void *block = opaque(malloc(100));
    if (depth) free(bounce(depth - 1));
    return block;
}

APART static void *wide(void) { return opaque(malloc(300000)); }
APART static void *narrow(void) { return opaque(malloc(20000)); }
APART static void *early(void) { return opaque(malloc(350000)); }

APART static void peak(void) {
    free(early());
    void *blocks[5] = {wide()};
    for (int i = 1; i < 5; i++) blocks[i] = narrow();
    for (int i = 0; i < 5; i++) free(blocks[i]);
    free(narrow());
}

APART static void remap(void) {
    char *area = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    write_bytes(area, 10);
    area = mremap(area, 4 * PAGE, 1000 * PAGE, MREMAP_MAYMOVE);
    write_bytes(area, 20);
    area = mremap(area, 1000 * PAGE, 8 * PAGE, 0);
    write_bytes(area, 30);
    area = mremap(area, 8 * PAGE, 9 * PAGE, 0);
    write_bytes(area, 40);
    if (mremap(area + 1, PAGE, 2 * PAGE, 0) != MAP_FAILED) abort();
}

APART static void deep_frame(void) {
    char frame[50000];
    write_bytes(opaque(frame), 1);
}

APART static void *worker(void *argument) {
    deep_frame();
    for (int i = 0; i < 3; i++) free(opaque(calloc(1, 11)));
    free(opaque(malloc(7)));
    return argument;
}

APART static struct link *new_link(size_t size, struct link *next) {
    struct link *link = opaque(calloc(1, size));
    link->next = next;
    return link;
}

APART static void leave_blocks(void) {
    chain = new_link(16, new_link(24, new_link(32, NULL)));
    interior = (char *)new_link(200, new_link(208, NULL)) + 13;
    lost = new_link(400, new_link(408, new_link(416, NULL)));
    lost = new_link(800, new_link(800, NULL));
    lost->next->next = lost;
    lost = new_link(64, new_link(1600, NULL));
    free(lost);
    lost = NULL;
}

// Overwrites what earlier calls left on the stack.
APART static void wipe_stack(void) {
    char frame[4096];
    write_bytes(opaque(frame), sizeof frame);
}

int main(void) {
    pthread_t thread;
    leave_blocks();
    wipe_stack();
    free(descend(3));
    peak();
    remap();
    if (pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL)) return 1;
    char byte;
    return write(STDOUT_FILENO, "ready\n", 6) != 6 || read(STDIN_FILENO, &byte, 1) != 0;
}
