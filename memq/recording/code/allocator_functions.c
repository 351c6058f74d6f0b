#include "memq/recording/code/allocator_functions.h"

_Static_assert(ALLOCATOR_COUNT <= UINT8_MAX, "an id takes one byte");

#define DESCRIBE(symbol, operation, arguments, traits) {#symbol, arguments, OP_##operation, traits},
const struct allocator_function allocator_functions[ALLOCATOR_COUNT] = {{0}, ALLOCATOR_FUNCTIONS(DESCRIBE)};
