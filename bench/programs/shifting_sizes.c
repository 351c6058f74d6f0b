// shifting_sizes MIB: fills a heap of that size with blocks of one size, frees all but one in a hundred, and
// goes on to the next size. The blocks that stay are spread over all the memory that each size had.
#include <stdlib.h>
#include <string.h>

enum { SMALLEST = 24, LARGEST = 2000, KEPT_ONE_IN = 100 };

void *kept;

int main(int argument_count, char **arguments) {
    if (argument_count != 2) return 2;
    size_t bytes = strtoul(arguments[1], NULL, 10) << 20;
    void **blocks = calloc(bytes / SMALLEST, sizeof *blocks);
    for (size_t size = SMALLEST; size <= LARGEST; size += size < 128 ? 16 : size / 6) {
        size_t count = bytes / size;
        for (size_t i = 0; i < count; i++) blocks[i] = memset(malloc(size), 1, size);
        for (size_t i = 0; i < count; i++) {
            if (i % KEPT_ONE_IN) {
                free(blocks[i]);
            } else {
                *(void **)blocks[i] = kept;
                kept = blocks[i];
            }
        }
    }
    free(blocks);
    return 0;
}
