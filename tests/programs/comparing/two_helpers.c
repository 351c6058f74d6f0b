// Linked from two copies, one of them built with -DOTHER, it has two static functions of one name on one
// line. With -DOLD, each has one more site.
#include <stdlib.h>

static void *volatile last;

__attribute__((noinline)) static void helper(size_t size) {
    last = malloc(size);
#ifdef OLD
    last = calloc(1, size / 10);
#endif
    for (volatile int i = 0; i < 10000; i++) continue;
}

#ifdef OTHER
void (*other_helper)(size_t) = helper;
#else
extern void (*other_helper)(size_t);

int main(void) {
    helper(1000);
    other_helper(3000);
    return 0;
}
#endif
