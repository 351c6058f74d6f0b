// Runs as the program's own code; see pymalloc.h.
#include "memq/interpreters/python/pymalloc.h"

static __attribute__((used)) void *memq_refuse_arena(void *context, size_t size) {
    const struct arena_refusal *refusal = context;
    bool is_arena = size == refusal->size && (uint64_t)__builtin_return_address(0) == refusal->return_address;
    return is_arena ? NULL : refusal->allocate(NULL, size);
}
