// Parses requests into an arena that is reset after each. It has one bug, which malloc's view cannot show.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct arena {
    char *base;
    size_t used;
};

void *arena_take(struct arena *arena, size_t size) {
    void *block = arena->base + arena->used;
    arena->used += (size + 15) / 16 * 16;
    return block;
}

void arena_reset(struct arena *arena) { arena->used = 0; }

static char *copy_word(struct arena *arena, int number) {
    char *word = arena_take(arena, 256);
    sprintf(word, "word%d", number);
    return word;
}

int main(void) {
    struct arena arena = {malloc(1 << 20), 0};
    char *last = NULL;
    for (int request = 0; request < 10; request++) {
        for (int i = 0; i < 100; i++) last = copy_word(&arena, i);
        arena_reset(&arena);
    }
    printf("the last word began with %c\n", last[0]);
    free(arena.base);
    return 0;
}
