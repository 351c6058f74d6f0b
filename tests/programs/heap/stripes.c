// Writes every other byte at the start of three blocks, which makes more runs than a profile keeps.
#include "apart.h"

char *volatile kept;

APART static char *striped(size_t size, size_t striped_size) {
    char *block = opaque(malloc(size));
    for (size_t i = 0; i < striped_size; i += 2) write_bytes(block + i, 1);
    return block;
}

int main(void) {
    free(striped(100000, 10000));
    kept = striped(100001, 10000);
    char *just_fits = striped(3000, 2048);
    write_bytes(just_fits + 2048, 952);
    free(just_fits);
    return 0;
}
