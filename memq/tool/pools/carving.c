#include "memq/tool/pools/carving.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/sites.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/valgrind.h"

enum { MIN_HOST_SIZE = 512, MIN_PIECE_SIZE = 8, MIN_PIECES = 64 };

// What a function has returned so far.
struct watch {
    uint64_t latest, host_id;
    uint32_t pieces;
};

static struct map watches;  // by function

// Only the function's own name and its class's count, and not their template arguments.
bool carving_is_suspect(const char *function_name) {
    static const char *const words[] = {"alloc", "pool", "arena", "slab", "bump", "carve", "region", "zone"};
    HChar name[128];
    size_t length = 0;
    for (int depth = 0; *function_name && (depth || *function_name != '(' || function_name[1] == 'a') &&
                        length < sizeof name - 1;
         function_name++) {
        depth += (*function_name == '<') - (*function_name == '>');
        if (!depth) name[length++] = VG_(tolower)(*function_name);
    }
    name[length] = '\0';
    if (VG_(strstr)(name, "std::") || VG_(strstr)(name, "__gnu_cxx::") || VG_STREQN(7, name, "alloc::"))
        return false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (VG_(strstr)(name, words[i])) return true;
    return false;
}

static bool is_written(uint64_t address) {
    return shadow_cell(address)->touched[WRITE] >> address % GRANULE & 1;
}

// A piece is a place that nothing has written yet, further on in the block than the last one. A function that
// looks something up returns what was written.
void carving_note_return(uint64_t function, uint64_t result) {
    const struct object *host = result % sizeof(int) ? NULL : address_map_innermost(result);
    if (!host || !is_real_site(host->site_id) || host->size < MIN_HOST_SIZE) return;
    uint64_t *entry = map_at(&watches, function);
    if (!*entry) *entry = (uint64_t)arena_allocate(sizeof(struct watch));
    struct watch *watch = (struct watch *)*entry;
    bool is_piece = host->id == watch->host_id && result >= watch->latest + MIN_PIECE_SIZE &&
                    !(has_byte_states(host->kind) && is_written(result));
    *watch = (struct watch){result, host->id, watch->pieces + is_piece};
    if (watch->pieces == MIN_PIECES && is_piece && !SITES[host->site_id].carver)
        SITES[host->site_id].carver = function;
}
