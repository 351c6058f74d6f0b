// Grows a buffer by realloc and fills what it gains: growing_buffer SIZE STEP. A STEP of 0 doubles it.
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    size_t wanted = strtoul(argv[1], NULL, 10), step = strtoul(argv[2], NULL, 10), size = 0;
    volatile char *buffer = NULL;
    while (size < wanted) {
        size_t end = size + (step ? step : size + 1);
        if (!(buffer = realloc((char *)buffer, end))) abort();
        while (size < end) buffer[size++] = 'x';
    }
    free((char *)buffer);
    return 0;
}
