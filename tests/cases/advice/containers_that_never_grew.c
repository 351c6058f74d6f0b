// The line that grows buffers also gives spare room to those that never outgrow their first block, and trimming gets
// that back too. With ADVISED, they are trimmed.
// cc: -O0
#include <stdlib.h>

struct buffer {
    char *bytes;
    size_t size, capacity;
};

static volatile char sink;

// NOLINTBEGIN(*-realloc-usage)
static void append(struct buffer *buffer, size_t count) {
    for (; count; count--) {
        if (buffer->size == buffer->capacity) {
            buffer->capacity = buffer->capacity ? 2 * buffer->capacity : 64;
            buffer->bytes = realloc(buffer->bytes, buffer->capacity);
        }
        buffer->bytes[buffer->size] = 1;
        sink = buffer->bytes[buffer->size++];
    }
#ifdef ADVISED
    buffer->bytes = realloc(buffer->bytes, buffer->capacity = buffer->size);
#endif
}
// NOLINTEND(*-realloc-usage)

int main(void) {
    static struct buffer lines[1000], words[1000];
    for (int i = 0; i < 1000; i++) append(&lines[i], 200);
    for (int i = 0; i < 1000; i++) append(&words[i], 40);
    return 0;
}

// query: SELECT kind, count, peak_fall_bytes FROM findings
// expect: realloc_growth|2000|80000
