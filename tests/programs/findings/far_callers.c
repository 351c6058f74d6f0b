// Two sites at one Place whose stacks part only five calls out.
#include <stdlib.h>

static void *first(size_t size) { return malloc(size); }
static void *second(size_t size) { return first(size); }
static void *third(size_t size) { return second(size); }
static void *fourth(size_t size) { return third(size); }
static void *fifth(size_t size) { return fourth(size); }
static void *left(void) { return fifth(3000); }
static void *right(void) { return fifth(2000); }

int main(void) {
    void *one = left(), *other = right();
    free(one);
    free(other);
    return 0;
}
