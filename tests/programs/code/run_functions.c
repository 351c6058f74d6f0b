// Runs each function of a table on several inputs, and prints a hash of what it made of them.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 64, INPUTS = 12 };

extern void (*functions[])(uint64_t *words);

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 29;
}

// Equal words and the edges of each size are where conditions change.
static uint64_t next_input(uint64_t *state) {
    uint64_t kind = next_random(state) % 4, bits = next_random(state);
    return kind == 0 ? bits % 3 - 1 : kind == 1 ? (0x80ULL << bits % 8 * 8) - (bits >> 8 & 1) : bits;
}

int main(void) {
    uint64_t *words = malloc(WORDS * sizeof *words), state = 1;
    for (int i = 0; words && functions[i]; i++) {
        uint64_t hash = 0;
        for (int input = 0; input < INPUTS; input++) {
            for (int j = 0; j < WORDS; j++) words[j] = next_input(&state);
            functions[i](words);
            for (int j = 0; j < WORDS; j++) hash = words[j] + next_random(&hash);
        }
        printf("f%d %016lx\n", i, hash);
    }
    free(words);
    return 0;
}
