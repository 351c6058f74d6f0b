// A server that takes long to start, since it sorts a large index. Each line of input asks for that many
// results.
#include <stdio.h>
#include <stdlib.h>

static unsigned *keys;
static size_t key_count;

static int compare(const void *a, const void *b) {
    unsigned left = *(const unsigned *)a, right = *(const unsigned *)b;
    return (left > right) - (left < right);
}

static void build_index(size_t count) {
    keys = malloc(count * sizeof *keys);
    for (unsigned key = 1; key_count < count; key_count++) keys[key_count] = key = key * 1664525 + 1013904223;
    qsort(keys, key_count, sizeof *keys, compare);
}

static unsigned find(unsigned wanted) {
    size_t low = 0, high = key_count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (keys[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return keys[low];
}

static unsigned checksum(const unsigned *results, int count) {
    unsigned sum = 0;
    for (int i = 0; i < count; i++) sum += results[i];
    return sum;
}

static unsigned handle_request(int count) {
    unsigned *results = calloc(count, sizeof *results), sum = 0;
    for (int i = 0; i < count; i++) {
        results[i] = find(i * 2654435761U);
        sum = checksum(results, i + 1);
    }
    free(results);
    return sum;
}

int main(int argc, char **argv) {
    build_index(argc > 1 ? strtoul(argv[1], NULL, 10) : 100000);
    for (char line[32]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        int count = (int)strtol(line, NULL, 10);
        printf("served %d results, with checksum %u\n", count, handle_request(count));
    }
    free(keys);
    return 0;
}
