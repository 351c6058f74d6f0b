// Misses caches and branches in several ways, on static data, and then waits for the end of its input.
#include <memq.h>
#include <stdio.h>
#include <string.h>

#include "apart.h"

enum { SIDE = 256, CELLS = SIDE * SIDE, ROUNDS = 100000 };

static volatile long grid[SIDE][SIDE] __attribute__((aligned(4096)));
static char text[1 << 20] __attribute__((aligned(4096)));
static volatile long sink;
static unsigned long seed = 1;

static inline unsigned long next_random(void) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return seed >> 33;
}

APART static void transpose(void) {
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) grid[j][i] = grid[i][j];
}

APART static void scatter(void) {
    for (int i = 0; i < ROUNDS; i++) {
        unsigned long cell = next_random() % CELLS;
        __atomic_fetch_add(&grid[cell / SIDE][cell % SIDE], 1, __ATOMIC_RELAXED);
    }
}

// Each read lies across two lines.
APART static void straddle(void) {
    for (int i = 0; i < ROUNDS; i++) {
        long value;
        memcpy(&value, text + next_random() % (sizeof text / 128) * 128 + 60, sizeof value);
        sink = value;
    }
}

APART static void toss(void) {
    for (int i = 0; i < ROUNDS; i++)
        if (next_random() & 1) sink = i;
}

APART static void heads(void) { sink = 1; }
APART static void tails(void) { sink = 0; }

APART static void alternate(void (*const *targets)(void)) {
    for (int i = 0; i < 1000; i++) targets[i % 2]();
}

// 64 KiB of code, run ten times.
APART static void sprawl(void) {
    for (volatile int i = 0; i < 10; i++) __asm__ volatile(".rept 8192; .nops 8; .endr");
}

APART static void sweep(void) {
    for (int i = 0; i < 64; i++) sink = grid[i / 32][i % 32 * 8];
}

int main(int argc, char **argv) {
    (void)argv;
    transpose();
    scatter();
    straddle();
    toss();
    alternate((void (*const[])(void)){heads, tails});
    sprawl();
    if (argc > 1) {
        MEMQ_COUNTING(0);
        sweep();
        MEMQ_COUNTING(1);
        sweep();
    }
    puts("ready");
    return fflush(stdout) || getchar() != EOF;
}
