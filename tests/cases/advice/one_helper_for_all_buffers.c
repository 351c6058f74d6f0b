// One helper grows a large buffer and many small ones. They take different changes, so each gets its own promise.
// cc: -O0
#include <stdlib.h>

struct buffer {
    volatile char *bytes;
    size_t size, capacity;
};

static volatile char sink;

static void append(struct buffer *buffer, size_t count) {
    for (; count; count--) {
        if (buffer->size == buffer->capacity) {
            buffer->capacity = buffer->capacity ? 2 * buffer->capacity : 64;
            buffer->bytes = realloc((char *)buffer->bytes, buffer->capacity);  // NOLINT(*-realloc-usage)
        }
        buffer->bytes[buffer->size] = 1;
        sink = buffer->bytes[buffer->size++];
    }
}

int main(void) {
    static struct buffer lines[1000], page;
    for (int i = 0; i < 1000; i++) append(&lines[i], 200);
    append(&page, 200000);
    return 0;
}

// query: SELECT count, peak_bytes, instr(message, 'shrink') > 0 FROM findings ORDER BY count
// expect: 12|62144|0
// expect: 2000|56000|1
