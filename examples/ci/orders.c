// Loads a table of prices, then totals orders without allocating. -DREGRESSED is a careless change to it.
#include <memq.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRODUCTS = 10000, ORDERS = 1000 };

static long total_of(const int *prices, int order) {
#ifdef REGRESSED
    int *lines = malloc(16 * sizeof *lines);
    if (!lines) abort();
#else
    int lines[16];
#endif
    long total = 0;
    for (int i = 0; i < 16; i++) lines[i] = prices[(order * 31 + i) % PRODUCTS];
    for (int i = 0; i < 16; i++) total += lines[i];
    return total;
}

int main(void) {
    MEMQ_PHASE("load");
    int *prices = malloc(PRODUCTS * sizeof *prices);
    if (!prices) abort();
    for (int i = 0; i < PRODUCTS; i++) prices[i] = 100 + i % 900;

    MEMQ_PHASE("serve");
    long sum = 0;
    for (int order = 0; order < ORDERS; order++) sum += total_of(prices, order);

    MEMQ_PHASE("finish");
    printf("%ld\n", sum);
    free(prices);
    return 0;
}
