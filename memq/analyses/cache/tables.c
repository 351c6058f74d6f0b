// `caches`, and the misses by source line and by what each line missed. memq/analyses/cache/sql/views.sql
// sums the rest.
//
//     SELECT function, line, d1_misses FROM site_misses ORDER BY d1_misses DESC LIMIT 10;
#include "memq/recording/accesses/pairs.h"
#include "memq/tables/base/analyses.h"

#include <stdlib.h>

#include "memq/analyses/cache/state.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"

DEFINE_IS_OFF(cache)

static const char *const level_names[] = {"I1", "D1", "LL"};
static const char *const source_names[] = {"default", "machine", "adjusted", "option"};

ROWS(caches, CACHE->geometries, CACHE_LEVELS)
COLUMN(cache_name, struct cache_geometry, picoql_text(level_names[row - CACHE->geometries]))
COLUMN(cache_source, struct cache_geometry, picoql_text(source_names[row->source]))

static const struct picoql_table caches_table = {
    .name = "caches",
    .doc = "One row per simulated cache. Needs --collect=cache.",
    .array = list_caches,
    .unavailable = cache_is_off,
    .typical_rows = CACHE_LEVELS,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("name", PICOQL_TEXT, cache_name, "I1, D1 or LL.", MERGE_KEY),
        PICOQL_INT(struct cache_geometry, size, "In bytes.", MERGE_KEY),
        PICOQL_INT_AS("associativity", struct cache_geometry, ways, "Lines in a set.", MERGE_KEY),
        PICOQL_INT(struct cache_geometry, line_size, "In bytes.", MERGE_KEY),
        PICOQL_COMPUTED("source", PICOQL_TEXT, cache_source,
                        "option; machine; adjusted (the machine's, with its sets rounded to a power of "
                        "two); or default, when Linux does not describe the cache.",
                        MERGE_SAME)),
};

struct data_misses {
    uint64_t d1[DIRECTIONS];
    uint64_t ll;
};

struct line_misses {
    uint32_t function_id, place_id;
    uint64_t i1_misses, ll_misses, branches, mispredicts;
    struct data_misses data;
};

struct access_misses {
    uint32_t function_id, place_id;
    uint32_t site_id;
    struct data_misses data;
};

struct misses {
    ARRAY(struct line_misses) lines;
    ARRAY(struct access_misses) accesses, inlined;
    struct key_index line_index, access_index, inlined_index;
};

static struct line_misses *line_at(struct misses *misses, uint32_t bb, unsigned instruction) {
    uint32_t function = costs_function_of(&BASIC_BLOCKS[bb]),
             place = costs_place_of(&BASIC_BLOCKS[bb], instruction);
    struct line_misses *line =
        ARRAY_AT_KEY(&misses->lines, &misses->line_index, (uint64_t)function << 32 | place);
    if (!line) return NULL;
    line->function_id = function;
    line->place_id = place;
    return line;
}

static bool add_probe(struct misses *misses, const struct cache_probe *probe) {
    if (!probe->i1_misses && !probe->branches) return true;
    struct line_misses *line = line_at(misses, probe->bb, probe->instruction);
    if (!line) return false;
    line->i1_misses += probe->i1_misses;
    line->ll_misses += probe->ll_misses;
    line->branches += probe->branches;
    line->mispredicts += probe->mispredicts;
    return true;
}

// The write of a read-modify-write always hits.
static void add_data(struct data_misses *sum, const struct access_site *access_site, uint64_t d1,
                     uint64_t ll) {
    sum->d1[access_site->mode & MODE_READ ? READ : WRITE] += d1;
    sum->ll += ll;
}

static bool add_inlined(struct misses *misses, const struct access_site *access_site, uint64_t d1,
                        uint64_t ll) {
    const struct basic_block *bb = &BASIC_BLOCKS[access_site->bb];
    uint32_t function = costs_function_of(bb), caller = costs_caller_of(bb, access_site->instruction);
    if (!caller) return true;
    struct access_misses *row =
        ARRAY_AT_KEY(&misses->inlined, &misses->inlined_index, (uint64_t)function << 32 | caller);
    if (!row) return false;
    row->function_id = function;
    row->place_id = caller;
    add_data(&row->data, access_site, d1, ll);
    return true;
}

static bool add_pair(struct misses *misses, const struct map_entry *pair) {
    if (!pair->key || !pair->value) return true;
    const struct access_site *access_site = &ACCESS_SITES[pair_key_access_site(pair->key)];
    uint32_t site_id = pair_key_site(pair->key);
    struct line_misses *line = line_at(misses, access_site->bb, access_site->instruction);
    if (!line) return false;
    uint64_t key = (uint64_t)(line - misses->lines.items) << 32 | site_id;
    struct access_misses *access = ARRAY_AT_KEY(&misses->accesses, &misses->access_index, key);
    if (!access) return false;
    *access = (struct access_misses){line->function_id, line->place_id, site_id, access->data};
    uint64_t ll = map_get(&CACHE->ll_misses, pair->key);
    add_data(&access->data, access_site, pair->value, ll);
    add_data(&line->data, access_site, pair->value, ll);
    line->ll_misses += ll;
    return add_inlined(misses, access_site, pair->value, ll);
}

static bool build_misses(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    for (uint32_t id = 1; id < CACHE_PROBE_COUNT; id++)
        if (!add_probe(data, &CACHE_PROBES[id])) return false;
    for (uint64_t i = 0; i < map_capacity(&CACHE->d1_misses); i++)
        if (!add_pair(data, &map_entries(&CACHE->d1_misses)[i])) return false;
    return true;
}

static void release_misses(void *data) {
    struct misses *misses = data;
    free(misses->lines.items);
    free(misses->accesses.items);
    free(misses->inlined.items);
    key_index_deinit(&misses->line_index);
    key_index_deinit(&misses->access_index);
    key_index_deinit(&misses->inlined_index);
}

static struct derived derived_misses = DERIVED(struct misses, build_misses, release_misses);
DERIVED_ROWS(list_lines, derived_misses, struct misses, lines)
DERIVED_ROWS(list_accesses, derived_misses, struct misses, accesses)
DERIVED_ROWS(list_inlined, derived_misses, struct misses, inlined)

#define MISS_COLUMNS(row)                                                                                    \
    PICOQL_INT(row, function_id, "The machine function.", MERGE_KEY, .references = "functions"),             \
        PICOQL_INT(row, place_id, NULL, MERGE_KEY, .references = "_places"),                                 \
        PICOQL_INT_AS("d1_read_misses", row, data.d1[READ], "Reads and read-modify-writes that missed D1.",  \
                      MERGE_SUM),                                                                            \
        PICOQL_INT_AS("d1_write_misses", row, data.d1[WRITE], "Writes that missed D1.", MERGE_SUM)
#define LL_DATA_DOC "Reads and writes that missed LL too."

static const struct picoql_table line_misses_table = {
    .name = "_line_misses",
    .array = list_lines,
    .unavailable = cache_is_off,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        MISS_COLUMNS(struct line_misses),
        PICOQL_INT(struct line_misses, i1_misses, "Instruction fetches that missed I1.", MERGE_SUM),
        PICOQL_INT(struct line_misses, ll_misses, "Fetches, reads and writes that missed LL too.", MERGE_SUM),
        PICOQL_INT_AS("ll_data_misses", struct line_misses, data.ll, LL_DATA_DOC, MERGE_SUM),
        PICOQL_INT(struct line_misses, branches, "Conditional branches, and indirect jumps and calls.",
                   MERGE_SUM),
        PICOQL_INT(struct line_misses, mispredicts, "Branches that the predictor got wrong.", MERGE_SUM)),
};

COLUMN(access_kind, struct access_misses, picoql_text(object_kind_name(kind_of_site(row->site_id))))
COLUMN(access_site, struct access_misses, integer_if(is_real_site(row->site_id), row->site_id))

static const struct picoql_table access_misses_table = {
    .name = "_access_misses",
    .array = list_accesses,
    .unavailable = cache_is_off,
    .merge = ROWS_SUMMED,
    .columns =
        PICOQL_COLUMNS(MISS_COLUMNS(struct access_misses),
                       PICOQL_INT_AS("ll_misses", struct access_misses, data.ll, LL_DATA_DOC, MERGE_SUM),
                       PICOQL_COMPUTED("object_kind", PICOQL_TEXT, access_kind,
                                       "pool, heap, stack, global, mmap or other.", MERGE_KEY),
                       PICOQL_COMPUTED("site_id", PICOQL_INTEGER, access_site,
                                       "The site of the objects; NULL for stack, global and other.",
                                       MERGE_KEY, .references = "_sites")),
};

static const struct picoql_table inlined_misses_table = {
    .name = "_inlined_misses",
    .array = list_inlined,
    .unavailable = cache_is_off,
    .merge = ROWS_SUMMED,
    .columns =
        PICOQL_COLUMNS(MISS_COLUMNS(struct access_misses),
                       PICOQL_INT_AS("ll_misses", struct access_misses, data.ll, LL_DATA_DOC, MERGE_SUM)),
};

const struct analysis_tables cache_tables = {
    .tables = (const struct picoql_table *const[]){&caches_table, &line_misses_table, &access_misses_table,
                                                   &inlined_misses_table, NULL},
};
