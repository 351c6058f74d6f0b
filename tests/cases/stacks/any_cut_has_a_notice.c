// --num-callers cuts a stack, and that has a notice although the site is in the program's own code.
// memq: --num-callers=3
#include <stdlib.h>

static void *volatile block;

__attribute__((noipa)) static void inner(void) { block = malloc(10); }
__attribute__((noipa)) static void middle(void) { inner(); }
__attribute__((noipa)) static void outer(void) { middle(); }

int main(void) {
    outer();
    return 0;
}

// query: SELECT f.function FROM sites s JOIN frames f USING (stack_id) WHERE s.max_size = 10 ORDER BY f.depth
// expect: malloc
// expect: inner
// expect: middle
// query: SELECT count(*) FROM notices WHERE kind = 'stacks_capped'
// expect: 1
