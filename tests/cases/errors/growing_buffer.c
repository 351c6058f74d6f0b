// A buffer that grows in small steps is not copied at each, yet its stale pointers, its end and its new bytes
// are still checked.
// cc: -O0 -Wno-use-after-free -Wno-maybe-uninitialized
// memq: --collect=all
// query: SELECT kind, function, count FROM errors ORDER BY function
// expect: use_after_free|keep_across_growth|1
// expect: use_after_free|keep_across_one_step|1
// expect: invalid_write|overrun|1
// expect: undefined_branch|read_new_byte|1
// expect: invalid_read|read_trimmed_byte|1
// query: SELECT count(*) FROM notices WHERE kind = 'reallocs_in_place'
// expect: 1
#include <stdlib.h>

enum { SIZE = 20000, MOST_MOVES = 3000 };

static char *buffer;
static size_t size, moves;
static volatile char sink;

static void resize(size_t wanted) {
    size_t old = (size_t)buffer;
    buffer = realloc(buffer, wanted);
    moves += (size_t)buffer != old;
    size = wanted;
}

static void append(void) {
    resize(size + 1);
    buffer[size - 1] = 'x';
}

static void keep_across_growth(void) {
    const char *stale = buffer;
    while (size < SIZE) append();
    sink = *stale;
}

static void keep_across_one_step(void) {
    const char *stale = buffer;
    append();
    sink = *stale;
}

static void overrun(void) {
    for (int i = 0; i < 500; i++) append();
    buffer[size] = 'x';
}

static void read_new_byte(void) {
    for (size_t i = 0; i < 500; i++) resize(size + 1);
    if (buffer[size - 1] == 'y') sink = 1;
}

static void read_trimmed_byte(void) {
    for (size_t i = 0; i < 500; i++) resize(size - 1);
    sink = buffer[size];
}

int main(void) {
    while (size < SIZE / 2) append();
    keep_across_growth();
    keep_across_one_step();
    overrun();
    read_new_byte();
    read_trimmed_byte();
    for (size_t i = 0; i < size; i++)
        if (buffer[i] != 'x') abort();
    free(buffer);
    return moves > MOST_MOVES;
}
