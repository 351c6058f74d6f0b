#include "memq/analyses/flow/tool/storage.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/code/code.h"

static struct map known_modules;  // module to the indexes of its first and last global
static struct ranges mapped;      // the same, by address

static uint32_t add_global(uint64_t start, uint64_t end, uint32_t module) {
    return arena_append(REGION_FLOW_GLOBALS, &(struct flow_global){start, end, module}, sizeof *FLOW_GLOBALS);
}

// The first is a gap that stands for all memory outside modules.
void storage_init(void) { add_global(0, UINT64_MAX, 0); }

static uint64_t add_globals(uint32_t module, const struct span *variables, size_t count) {
    uint64_t first = FLOW_GLOBAL_COUNT, bias = MODULES[module].bias, covered = 0;
    for (const struct span *variable = variables; count--; variable++) {
        uint64_t start = variable->start + bias, end = variable->end + bias;
        if (start > covered) add_global(covered, start, 0);
        if (end > covered) add_global(max_u64(start, covered), end, module);
        covered = max_u64(covered, end);
    }
    return first << 32 | add_global(covered, UINT64_MAX, 0);
}

void storage_add_module(uint32_t module, const struct span *variables, size_t count) {
    uint64_t *globals = map_at(&known_modules, module);
    if (!*globals) *globals = add_globals(module, variables, count);
    ranges_paint(&mapped, MODULES[module].start, MODULES[module].end, *globals);
}

static uint32_t find_global(uint64_t address) {
    const struct range *module = ranges_find(&mapped, address);
    if (!module) return 1;
    uint32_t low = module->value >> 32, high = module->value;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (FLOW_GLOBALS[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t storage_at(uint32_t site_id, struct cache_line *line, uint64_t address, unsigned *size) {
    if (site_id != PSEUDO_SITE(OBJECT_GLOBAL)) return site_id;
    if (!line->global) line->global = find_global(round_down(address, CACHE_LINE));
    uint32_t global = global_in_line(line, address);
    *size = min_u64(*size, FLOW_GLOBALS[global].end - address);
    return FIRST_GLOBAL_STORAGE + global;
}
