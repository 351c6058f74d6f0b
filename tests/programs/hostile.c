// Names that would break a careless export, and calls whose inclusive costs overlap. Prints "ready", and ends
// with its input.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <memq.h>

#include "apart.h"

#define NASTY "=a,b\"c;d<e>&lt;#\\N\n\xff é 12"

static char *volatile kept[4];
static volatile int sum;

// The assembler takes any name in quotes, but for a line feed.
static void produce(char *block) __asm__("\"=p,q;r<s>&lt;#\xff é 12\"");

static void second(int depth);
static void third(int depth);

APART static void first(int depth) {
    if (depth) (depth % 2 ? second : third)(depth - 1);
    sum++;
}

APART static void second(int depth) {
    if (depth) (depth % 3 ? first : third)(depth - 1);
    sum++;
}

APART static void third(int depth) {
    if (depth) (depth % 5 ? first : second)(depth - 1);
    sum++;
}

APART static void *descend(void *depth) {
    if (depth) descend((char *)depth - 1);
    sum++;
    return NULL;
}

APART static void handle(int number) { sum += number; }

APART static void consume(const char *block) {
    for (int i = 0; i < 5000; i++) sum += block[i];
}

static inline __attribute__((always_inline)) char *inlined(size_t size) { return malloc(size); }

APART static char *wrapper(size_t size) {
    char *block = inlined(size);
    sum++;
    return block;
}

static void allocate(void);

int main(void) {
    MEMQ_PHASE(NASTY);
    allocate();
    MEMQ_NAME(kept[0], NASTY);
    produce(kept[0]);
    consume(kept[0]);

    MEMQ_PHASE("calls");
    for (int depth = 0; depth < 30; depth++) first(depth), second(depth), third(depth);
    pthread_t thread;
    pthread_create(&thread, NULL, descend, (void *)20);
    pthread_join(thread, NULL);
    signal(SIGUSR1, handle);
    raise(SIGUSR1);

    puts("ready");
    fflush(stdout);
    for (char byte; read(STDIN_FILENO, &byte, 1) > 0;) sum++;
    return 0;
}

// The peak is 97,000 bytes in 5 blocks. The block of 1,000 leaks.
APART static void allocate(void) {
    kept[0] = wrapper(5000);
    kept[1] = wrapper(1000);
    for (int i = 1; i <= 3; i++) kept[i] = calloc(1, 30000 + 1000 * (i == sum + 1));
    for (int i = 1; i <= 3; i++) free(kept[i]), kept[i] = NULL;
}

#line 1 "/=f,g\"h;i<j>&lt;#\\N\n\xff é.c"
APART static void produce(char *block) {
    for (int i = 0; i < 5000; i++) block[i] = (char)(i + sum);
    kept[1] = malloc(2000);
}
