// A unit test that asserts that a function allocates nothing.
#include <memq.h>
#include <stdio.h>
#include <stdlib.h>

// The code under test. With -DREGRESSED, it takes a detour through the heap.
static void format_price(char *text, size_t size, int cents) {
#ifdef REGRESSED
    char *digits;
    if (asprintf(&digits, "%d.%02d", cents / 100, cents % 100) < 0) abort();
    snprintf(text, size, "$%s", digits);
    free(digits);
#else
    snprintf(text, size, "$%d.%02d", cents / 100, cents % 100);
#endif
}

int main(void) {
    char text[32];
    MEMQ_PHASE("format_price");
    format_price(text, sizeof text, 1999);
    MEMQ_PHASE("checks");

    long long allocs;
    if (MEMQ_QUERY("SELECT allocs FROM phases WHERE name = 'format_price'", &allocs)) {
        puts("SKIP: not running under memq");
        return EXIT_SUCCESS;
    }
    printf("%s: formatting %s made %lld allocations\n", allocs ? "FAIL" : "PASS", text, allocs);
    return allocs ? EXIT_FAILURE : EXIT_SUCCESS;
}
