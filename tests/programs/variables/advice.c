// One type for each finding about fields, and one that deserves none.
#include <stdlib.h>
#include <string.h>

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

enum { COUNT = 5000 };

struct loose {
    char first;
    long wide;
    char last;
};
struct forgotten {
    long used, stamp;
};
struct tidy {
    union {
        long whole;
        int half;
    };
    long copied_out;
};

volatile size_t long_size = sizeof(long);

static long use_loose(void) {
    volatile struct loose *items = calloc(COUNT, sizeof *items);
    long sum = items->first + items->wide + items->last;
    free((void *)items);
    return sum;
}

static long use_forgotten(void) {
    struct forgotten *items = calloc(COUNT, sizeof *items), *moved = malloc(COUNT * sizeof *moved);
    memcpy(moved, items, 2 * long_size * COUNT);
    KEEP(moved);
    long sum = moved->used;
    free(items);
    free(moved);
    return sum;
}

static long use_tidy(void) {
    struct tidy *items = calloc(COUNT, sizeof *items);
    long copy;
    memcpy(&copy, &items->copied_out, long_size);
    long sum = copy + items->half;
    free(items);
    return sum;
}

int main(void) { return (int)(use_loose() + use_forgotten() + use_tidy()); }
