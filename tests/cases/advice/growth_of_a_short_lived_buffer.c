// A buffer that is kept need not grow again either, so its reallocs count with its first blocks.
// With ADVISED, it is kept.
// cc: -O0
#include <stdlib.h>

struct buffer {
    char *bytes;
    size_t size, capacity;
};

static volatile char sink;

static void push(struct buffer *buffer) {
    if (buffer->size == buffer->capacity) {
        buffer->capacity += 8;
        buffer->bytes = realloc(buffer->bytes, buffer->capacity);  // NOLINT(*-realloc-usage)
    }
    buffer->bytes[buffer->size] = 1;
    sink = buffer->bytes[buffer->size++];
}

int main(void) {
    static struct buffer name;
    for (int i = 0; i < 2000; i++) {
        for (int j = 0; j < 8; j++) push(&name);
        if (i % 2) push(&name);
        name.size = 0;
#ifndef ADVISED
        free(name.bytes);
        name = (struct buffer){0};
#endif
    }
    return 0;
}

// query: SELECT function, count FROM findings
// expect: push|3000
