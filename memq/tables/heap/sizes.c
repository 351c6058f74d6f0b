// `sizes`, `realloc_sizes` and `lifetimes`: each site's histograms.
//
//     SELECT min_size, sum(allocs) FROM sizes GROUP BY 1 ORDER BY 2 DESC LIMIT 10;
#include "memq/common/array.h"
#include "memq/tables/base/columns.h"

struct size_row {
    uint32_t site_id;
    uint64_t low, high;  // the bounds of a size, the old and the new one, or a size and a lifetime
    uint64_t count;
};

struct size_rows {
    ARRAY(struct size_row) rows;
};

static bool add_row(struct size_rows *sizes, struct size_row row) {
    return !row.count || ARRAY_PUSH(&sizes->rows, row);
}

static bool add_size(struct size_rows *sizes, uint32_t id, uint64_t key, uint64_t count) {
    uint64_t low = max_u64(size_key_min(key), SITES[id].min_size),
             high = min_u64(size_key_max(key), SITES[id].max_size);
    return add_row(sizes, (struct size_row){id, low, high, count});
}

static bool add_sizes_of(struct size_rows *sizes, uint32_t id) {
    const struct site *site = &SITES[id];
    uint64_t repeated_key = site_size_key(site, site->repeated_size), repeats = site->repeats;
    for (uint64_t i = 0; i < map_capacity(&site->sizes); i++) {
        struct map_entry entry = map_entries(&site->sizes)[i];
        if (entry.key == repeated_key) entry.value += repeats, repeats = 0;
        if (entry.key && !add_size(sizes, id, entry.key, entry.value)) return false;
    }
    return add_size(sizes, id, repeated_key, repeats);
}

static bool build_sizes(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    for (uint32_t id = 1; id < SITE_COUNT; id++)
        if (!add_sizes_of(data, id)) return false;
    return true;
}

static bool build_steps(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        const struct map *steps = &SITES[id].realloc_sizes;
        for (uint64_t i = 0; i < map_capacity(steps); i++) {
            const struct realloc_step *step = (const struct realloc_step *)map_entries(steps)[i].value;
            if (step && !add_row(data, (struct size_row){id, step->old_size, step->new_size, step->count}))
                return false;
        }
    }
    return true;
}

static bool build_lifetimes(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        const struct map *cells = &SITES[id].lifetimes.cells;
        for (uint64_t i = 0; i < map_capacity(cells); i++) {
            struct map_entry cell = map_entries(cells)[i];
            struct size_row row = {id, lifetime_cell_size(cell.key), lifetime_cell_lifetime(cell.key),
                                   cell.value};
            if (!add_row(data, row)) return false;
        }
    }
    return true;
}

static struct derived derived_sizes = DERIVED(struct size_rows, build_sizes, free_first_member);
static struct derived derived_steps = DERIVED(struct size_rows, build_steps, free_first_member);
static struct derived derived_lifetimes = DERIVED(struct size_rows, build_lifetimes, free_first_member);
DERIVED_ROWS(list_lifetimes, derived_lifetimes, struct size_rows, rows)
DERIVED_ROWS(list_sizes, derived_sizes, struct size_rows, rows)
DERIVED_ROWS(list_steps, derived_steps, struct size_rows, rows)

const struct picoql_table sizes_table = {
    .name = "sizes",
    .doc = "One row per site and size. Past 64 sizes, a site's new ones are grouped by power of two.",
    .array = list_sizes,
    .merge = ROWS_SUMMED,
    .columns =
        PICOQL_COLUMNS(PICOQL_INT(struct size_row, site_id, "The site.", .pushdown = PICOQL_SORTED, MERGE_KEY,
                                  .references = "_sites"),
                       PICOQL_INT_AS("min_size", struct size_row, low,
                                     "The size, or the lower bound of a group.", MERGE_KEY),
                       PICOQL_INT_AS("max_size", struct size_row, high,
                                     "The size, or the upper bound of a group.", MERGE_KEY),
                       PICOQL_INT_AS("allocs", struct size_row, count, "Objects allocated.", MERGE_SUM)),
};

const struct picoql_table realloc_sizes_table = {
    .name = "realloc_sizes",
    .doc = "One row per site, old size and new size. Past 64 pairs, a site's new ones are rounded down to "
           "powers of two.",
    .array = list_steps,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(PICOQL_INT(struct size_row, site_id, "The site of the realloc.",
                                         .pushdown = PICOQL_SORTED, MERGE_KEY, .references = "_sites"),
                              PICOQL_INT_AS("old_size", struct size_row, low, "The size before.", MERGE_KEY),
                              PICOQL_INT_AS("new_size", struct size_row, high, "The size after.", MERGE_KEY),
                              PICOQL_INT(struct size_row, count, "How often.", MERGE_SUM)),
};

COLUMN(least_lifetime, struct size_row, picoql_integer(row->high == 1 ? 0 : row->high))

const struct picoql_table lifetimes_table = {
    .name = "lifetimes",
    .doc = "One row per site, magnitude of size and magnitude of lifetime. It counts every freed object.",
    .array = list_lifetimes,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct size_row, site_id, "The site.", .pushdown = PICOQL_SORTED, MERGE_KEY,
                   .references = "_sites"),
        PICOQL_INT_AS("min_size", struct size_row, low, "0 or a power of two. The sizes are below the next.",
                      MERGE_KEY),
        PICOQL_COMPUTED("min_lifetime", PICOQL_INTEGER, least_lifetime,
                        "0, 10, 100 and so on, in `process.time_unit`. The lifetimes are below the next.",
                        MERGE_KEY),
        PICOQL_INT_AS("frees", struct size_row, count, "Objects freed.", MERGE_SUM)),
};
