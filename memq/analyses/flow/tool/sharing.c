#include "memq/analyses/flow/tool/sharing.h"

#include "memq/analyses/flow/tool/line_counters.h"
#include "memq/analyses/flow/tool/sharers.h"
#include "memq/analyses/flow/tool/storage.h"
#include "memq/recording/heap/write/address_map.h"

static uint32_t storage_of(struct cache_line *line, uint64_t address) {
    return storage_at(address_map_resolve(address)->site_id, line, address, &(unsigned){1});
}

static void begin_sharing(struct cache_line *line, uint64_t start) {
    struct line_use *use = &line->use;
    if (!use->storage)
        use->storage = storage_of(line, start + __builtin_ctzll(use->written ? use->written : use->used));
    line->shared = sharers_add_line(line, start);
}

static void take_over(struct cache_line *line, uint64_t address) {
    uint32_t thread = NOW->thread;
    if (!line->use.used) {
        line->use.thread = thread;
        return;
    }
    if (!line->shared) begin_sharing(line, round_down(address, CACHE_LINE));
    sharers_keep(&SHARED_LINES[line->shared], &line->use);
    const struct line_use *kept = sharers_find(&SHARED_LINES[line->shared], thread);
    struct line_use use = kept ? *kept : (struct line_use){.storage = storage_of(line, address)};
    // A kill must not leave one thread's record under the other's name.
    use.thread = line->use.thread = 0;
    publish_fence();
    line->use = use;
    publish_fence();
    line->use.thread = thread;
}

void sharing_record(struct cache_line *line, uint64_t address, unsigned size, enum direction direction,
                    uint32_t access_site, uint32_t function) {
    struct line_use *use = &line->use;
    if (use->thread != NOW->thread) take_over(line, address);
    sharing_mark(line, line_mask(address, size), direction);
    if (sharing_has_threads()) watch_consider(line, access_site);
    if (line->is_watched) line_counters_add_any(line, address, size, direction, access_site);
    if (sharing_is_settled(line)) return;
    if (use->accesses == STEADY_END - 1) {
        use->storage = storage_of(line, address);
        use->function = function;
        use->allocated_by = address_map_resolve(address)->thread_id;
        publish_fence();
    }
    sharing_count(use, line_mask(address, size), direction);
}
