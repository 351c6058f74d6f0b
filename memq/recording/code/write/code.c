#include "memq/recording/code/write/code.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

static struct map locations;  // by a hash of address and function

void code_init(void) {
    arena_extend(REGION_MODULES, sizeof(struct module));
    arena_extend(REGION_FUNCTIONS, sizeof(struct function));
    arena_extend(REGION_LOCATIONS, sizeof(struct location));
    arena_extend(REGION_STACKS, sizeof(struct stack));
    arena_extend(REGION_PATHS, (PATH_EMPTY + 1) * sizeof(struct path));
}

uint32_t code_add_function(const struct function *function) {
    return arena_append(REGION_FUNCTIONS, function, sizeof *function);
}

uint32_t code_location(uint64_t address, uint32_t function, bool is_jump) {
    uint64_t key = hash_mix(hash_mix(hash_mix(0, address), function), is_jump) | 1;
    uint64_t *id = map_at(&locations, key);
    if (!*id) {
        struct location location = {.address = address, .function = function, .is_jump = is_jump};
        *id = arena_append(REGION_LOCATIONS, &location, sizeof location);
    }
    return *id;
}
