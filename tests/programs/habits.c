// One function per habit that the command's scripts and reports should find. After showing them all, it
// grows its list once per line of input, and answers each line with "grown".
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

#ifndef NODES_PER_STEP
#define NODES_PER_STEP 100
#endif

struct node {
    struct node *next;
    char *payload;
};

struct node *volatile list;
volatile char *volatile buffer;

APART static void *checked_alloc(size_t size) {
    void *block = calloc(1, size);
    if (!block) abort();
    return block;
}

APART static void oversize(void) {
    buffer = malloc(1000000);
    for (int i = 0; i < 100000; i++) buffer[i] = 1;
}

APART static long scan(void) {
    long sum = 0;
    for (int round = 0; round < 10; round++)
        for (int i = 0; i < 100000; i++) sum += buffer[i];
    return sum;
}

APART static void scribble(void) {
    volatile char *notes = malloc(60000);
    for (int i = 0; i < 60000; i++) notes[i] = 1;
    free((char *)notes);
}

APART static void churn(void) {
    for (int i = 0; i < 5000; i++) {
        void *volatile brief = malloc(64);
        free(brief);
    }
}

APART static void stretch(void) {
    void *volatile array = NULL;
    for (size_t size = 100; size <= 1000; size += 100) {
        void *larger = realloc(array, size);
        if (!larger) abort();
        array = larger;
    }
    free(array);
}

APART static void lose(void) {
    static void *volatile lost;
    lost = malloc(7777);
    if (!lost) abort();
    lost = NULL;
}

APART static char *new_payload(void) { return checked_alloc(1000); }

APART static void grow(void) {
    for (int i = 0; i < NODES_PER_STEP; i++) {
        struct node *node = checked_alloc(sizeof *node);
        node->payload = new_payload();
        node->next = list;
        list = node;
    }
}

int main(void) {
    lose();
    oversize();
    scribble();
    churn();
    stretch();
    if (scan() != 1000000) return 1;
    for (volatile int i = 0; i < 3; i++) {  // Unrolled, it would make three sites of each.
        grow();
        scan();
    }
    puts("ready");
    fflush(stdout);
    for (char line[80]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        grow();
        puts("grown");
    }
    return 0;
}
