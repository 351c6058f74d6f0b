#include "memq/tables/heap/packer.h"

#include "memq/tables/heap/object_rows.h"
#include "memq/tables/leaks/leak_scan.h"
#include "memq/tables/leaks/leaks.h"

extern const struct picoql_table objects_table;

enum { RECENT_TRAITS = 1 << 14, ROWS_AHEAD = 16 };

static bool is_copied(const char *column) {
    static const char *const others[] = {"id",           "address",  "site_id",
                                         "allocated_at", "freed_at", "previous_id"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (!strcmp(column, others[i])) return false;
    return true;
}

void packer_init(struct packer *packer, struct snapshot *snapshot) {
    *packer = (struct packer){.snapshot = snapshot, .trait_count = FIRST_COPIED_TRAIT};
    for (const struct picoql_column *column = objects_table.columns; column->name; column++)
        if (is_copied(column->name) && packer->trait_count < MAX_TRAITS)
            packer->copied[packer->trait_count++] = column;
}

void packer_deinit(struct packer *packer) {
    free(packer->block_in_slot);
    free(packer->groups.items);
    free(packer->examples.items);
    free(packer->recent);
}

bool packer_start(struct packer *packer) {
    const struct leak_scan *leaks = leak_scan_get(packer->snapshot, NULL);
    if (!leaks || !(packer->sources = object_rows_by_id(packer->snapshot, &packer->source_count)) ||
        !(packer->block_in_slot = array_allocate(SLOT_COUNT, sizeof *packer->block_in_slot)) ||
        !(packer->recent = calloc(RECENT_TRAITS, sizeof *packer->recent)))
        return false;
    for (uint32_t i = 0; i < leaks->block_count; i++) packer->block_in_slot[leaks->slots[i]] = i + 1;
    return true;
}

static struct leak leak_of(const struct packer *packer, const void *source) {
    uint32_t block = live_object(source) ? packer->block_in_slot[object_slot(source)] : 0;
    return block ? leaks_describe(packer->snapshot, block - 1) : (struct leak){0};
}

static void read_traits(const struct packer *packer, const void *source, const struct leak *leak,
                        struct picoql_value *values) {
    const struct object_record *freed = live_object(source) ? NULL : source;
    values[TRAIT_LIFETIME] = freed ? picoql_integer(freed->freed_at - freed->allocated_at) : picoql_null();
    values[TRAIT_LEAK_KIND] = leak->kind;
    values[TRAIT_ROOT] = leak->root;
    for (unsigned i = FIRST_COPIED_TRAIT; i < packer->trait_count; i++)
        values[i] = packer->copied[i]->compute(packer->snapshot, source);
}

void packer_read_traits(const struct packer *packer, const void *source, struct traits *traits) {
    struct leak leak = leak_of(packer, source);
    read_traits(packer, source, &leak, traits->values);
}

// Returns 0 when memory runs out.
static int64_t find_traits(struct packer *packer, const void *source, const struct leak *leak) {
    struct picoql_value values[MAX_TRAITS];
    read_traits(packer, source, leak, values);
    uint64_t hash = 0, size = packer->trait_count * sizeof *values;
    for (unsigned i = 0; i < packer->trait_count; i++) hash = (hash << 7 | hash >> 57) + values[i].integer;
    struct traits *recent = &packer->recent[hash_mix(hash_mix(0, hash), 0) % RECENT_TRAITS];
    if (!memcmp(recent->values, values, size)) return recent->id;
    if (!ARRAY_PUSH(&packer->examples, source)) return 0;
    memcpy(recent->values, values, size);
    return recent->id = packer->examples.count;
}

// `own` is the group that the object would begin. Returns NULL when memory runs out.
static const struct object_group *join_group(struct packer *packer, struct object_group own) {
    if (packer->position % GROUPED_ROWS == 0) packer->first_open_group = packer->groups.count;
    for (size_t i = packer->groups.count; i-- > packer->first_open_group;) {
        struct object_group *group = &packer->groups.items[i];
        if (group->zone != own.zone || group->site_id != own.site_id) continue;
        group->id_span = own.first_id - group->first_id;
        return group;
    }
    return ARRAY_PUSH(&packer->groups, own) ? &packer->groups.items[packer->groups.count - 1] : NULL;
}

bool packer_take(struct packer *packer, struct packed_object *row) {
    if (packer->position + ROWS_AHEAD < packer->source_count)
        __builtin_prefetch(packer->sources[packer->position + ROWS_AHEAD].value);
    const void *source = packer->sources[packer->position].value;
    struct leak leak = leak_of(packer, source);
    int64_t id = SOURCE_MEMBER(source, id), address = source_address(source);
    int64_t allocated_at = SOURCE_MEMBER(source, allocated_at), size = SOURCE_MEMBER(source, size);
    bool has_verdict = leak.retained_bytes.type != PICOQL_NULL;
    int64_t held_bytes = has_verdict ? leak.retained_bytes.integer - size : 0;
    uint32_t site_id = SOURCE_MEMBER(source, site_id);
    const struct object_group *group =
        join_group(packer, (struct object_group){.first_id = id,
                                                 .zone = address >> ZONE_BITS,
                                                 .site_id = is_real_site(site_id) ? site_id : PACKED_NULL,
                                                 .allocated_at = allocated_at,
                                                 .held_bytes = held_bytes});
    if (!group) return false;
    *row = (struct packed_object){.id = id,
                                  .address = address,
                                  .previous_id = SOURCE_MEMBER(source, previous_id),
                                  .past_first = id - group->first_id,
                                  .traits_id = find_traits(packer, source, &leak),
                                  .delay = allocated_at - group->allocated_at,
                                  .to_holder = leak.held_by.type == PICOQL_NULL ? PACKED_NULL
                                                                                : leak.held_by.integer - id,
                                  .more_held = has_verdict ? held_bytes - group->held_bytes : PACKED_NULL};
    packer->position++;
    return row->traits_id;
}
