#include "memq/analyses/flow/tool/sharers.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

// A common record is never freed, even when its last thread has gone on to another.
enum { MAX_COMMON_USES = 1 << 16, RECENT_SHARERS = 4 };

static struct map lists;       // by group_key
static struct map sharer_ids;  // by the first sharer of the list, and the thread
static struct map common_ids;  // by a hash of the record

static uint64_t group_key(uint64_t address) { return address / CACHE_LINE / LINES_PER_GROUP + 1; }

static uint32_t add_sharer(struct sharer_list *list, uint32_t thread) {
    uint32_t id = arena_append(REGION_SHARERS, &(struct sharer){.thread = thread}, sizeof *SHARERS);
    *(list->first ? &SHARERS[list->last].next : &list->first) = id;
    return *map_at(&sharer_ids, (uint64_t)list->first << 32 | thread) = list->last = id;
}

static uint32_t *use_id(const struct shared_line *shared, uint32_t thread) {
    static struct recent_sharer {
        const struct sharer_list *list;
        uint32_t thread, id;
    } recent[RECENT_SHARERS];
    struct sharer_list *list = shared->sharers;
    struct recent_sharer *sharer = &recent[thread % RECENT_SHARERS];
    if (sharer->list != list || sharer->thread != thread) {
        uint32_t id = map_get(&sharer_ids, (uint64_t)list->first << 32 | thread);
        *sharer = (struct recent_sharer){list, thread, id ? id : add_sharer(list, thread)};
    }
    return &SHARERS[sharer->id].uses[place_in_group(shared->address)];
}

uint32_t sharers_add_line(const struct cache_line *line, uint64_t address) {
    uint64_t *list = map_at(&lists, group_key(address));
    if (!*list) *list = (uint64_t)arena_allocate(sizeof(struct sharer_list));
    struct shared_line shared = {address, line, (struct sharer_list *)*list};
    use_id(&shared, line->use.thread);
    return arena_append(REGION_SHARED_LINES, &shared, sizeof shared);
}

static bool reads_alike(const struct line_use *a, const struct line_use *b) {
    return a->used == b->used && a->steady[READ] == b->steady[READ] && a->storage == b->storage &&
           a->function == b->function && a->allocated_by == b->allocated_by && a->accesses == b->accesses;
}

// Returns 0 if there is no such record, and no room for one.
static uint32_t common_id(struct line_use use) {
    static uint32_t latest;
    if (latest && reads_alike(&LINE_USES[latest], &use)) return latest;
    uint64_t key = hash_mix(hash_mix(0, use.used), use.steady[READ]);
    key = hash_mix(key, (uint64_t)use.storage << 32 | use.function);
    key = hash_mix(key, (uint64_t)use.allocated_by << 16 | use.accesses) | 1;
    uint32_t id = map_get(&common_ids, key);
    use.thread = 0;
    if (!id && common_ids.count < MAX_COMMON_USES)
        *map_at(&common_ids, key) = id = arena_append(REGION_LINE_USES, &use, sizeof use);
    return latest = id && reads_alike(&LINE_USES[id], &use) ? id : 0;
}

void sharers_keep(const struct shared_line *shared, const struct line_use *use) {
    uint32_t *id = use_id(shared, use->thread);
    if (*id && LINE_USES[*id].thread) {
        LINE_USES[*id] = *use;
        return;
    }
    uint32_t common = use->writes ? 0 : common_id(*use);
    *id = common ? common : arena_append(REGION_LINE_USES, use, sizeof *use);
}

const struct line_use *sharers_find(const struct shared_line *shared, uint32_t thread) {
    uint32_t id = *use_id(shared, thread);
    return id ? &LINE_USES[id] : NULL;
}
