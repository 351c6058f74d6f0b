// The two sides may be different servers, or a server and its own past, so no one database can join them.
#include "memq/cli/site_changes.h"

#include <stdlib.h>

#include "memq/cli/readable.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/script.h"

enum figure_column { KEY, SITE, KIND, PLACE, BYTES, OBJECTS, ALLOCS };

// max() picks the site that stands for a group, as in sql/report/changed_sites.sql and the Compare view.
#define FIGURES_SQL(key, sites)                                                                              \
    "SELECT " key " AS grouping, id, kind, place(function, file, line), sum(live_bytes), sum(live_objects)," \
    " sum(allocs), max(printf('%20d%20d%20d', live_bytes, allocated_bytes, (1 << 62) - id))"                 \
    " FROM " sites " GROUP BY grouping ORDER BY grouping"

static const char figures_sql[] = FIGURES_SQL(
    "printf('%s %s %d', kind, (SELECT fingerprint FROM _sites WHERE id = sites.id), id * :by_id)", "sites");

// A site's figures on each side; NULL where it has none.
struct pair {
    const struct picoql_value *old, *new;
};

enum side { OLD, NEW, CHANGE, EITHER };

struct column {
    const char *name;
    enum figure_column figure;
    enum side side;
};

static const struct column full_columns[] = {
    {"site", SITE, NEW},           {"kind", KIND, EITHER},        {"place", PLACE, EITHER},
    {"old_bytes", BYTES, OLD},     {"new_bytes", BYTES, NEW},     {"bytes_change", BYTES, CHANGE},
    {"old_objects", OBJECTS, OLD}, {"new_objects", OBJECTS, NEW}, {"objects_change", OBJECTS, CHANGE},
    {"old_allocs", ALLOCS, OLD},   {"new_allocs", ALLOCS, NEW},   {"allocs_change", ALLOCS, CHANGE},
};

static const struct column growth_columns[] = {
    {"site", SITE, NEW},
    {"kind", KIND, EITHER},
    {"place", PLACE, EITHER},
    {"bytes_change", BYTES, CHANGE},
    {"objects_change", OBJECTS, CHANGE},
    {"live_bytes", BYTES, NEW},
};

bool site_figures_take(struct target *target, enum site_match match, struct picoql_result *figures,
                       struct picoql_error *error) {
    struct picoql_param by_id = {"by_id", picoql_integer(match == MATCH_BY_ID)};
    struct picoql_query query = {.sql = figures_sql, .params = &by_id, .param_count = 1};
    return target_query(target, &query, figures, error);
}

bool site_figures_take_matched(struct target *target, struct picoql_result *old, struct picoql_result *new,
                               struct picoql_error *error) {
    static const struct picoql_query
        before = {.sql = FIGURES_SQL("kind || ' ' || key",
                                     "matches JOIN baseline.sites ON is_baseline AND id = site_id")},
        now = {.sql = FIGURES_SQL("kind || ' ' || key",
                                  "matches JOIN sites ON NOT is_baseline AND id = site_id")};
    return execute_each(target->session, "CREATE TEMP TABLE matches AS SELECT * FROM site_matches", error) &&
           target_query(target, &before, old, error) && target_query(target, &now, new, error);
}

static int64_t amount(const struct picoql_value *row, enum figure_column figure) {
    return row && row[figure].type == PICOQL_INTEGER ? row[figure].integer : 0;
}

static int64_t change(const struct pair *pair, enum figure_column figure) {
    return (int64_t)((uint64_t)amount(pair->new, figure) - (uint64_t)amount(pair->old, figure));
}

static const struct picoql_value *either(const struct pair *pair) {
    return pair->new ? pair->new : pair->old;
}

static bool is_shown(const struct pair *pair, enum site_view view) {
    if (view == SITES_GROWN) return change(pair, BYTES) > 0;
    return view == SITES_ALL || change(pair, BYTES) || change(pair, OBJECTS) || change(pair, ALLOCS);
}

static size_t match(const struct picoql_result *old, const struct picoql_result *new, enum site_view view,
                    struct pair *pairs) {
    size_t count = 0;
    for (size_t i = 0, j = 0; i < old->row_count || j < new->row_count;) {
        int order = i == old->row_count ? 1
                    : j == new->row_count
                        ? -1
                        : strcmp(picoql_result_row(old, i)[KEY].bytes, picoql_result_row(new, j)[KEY].bytes);
        struct pair pair = {order <= 0 ? picoql_result_row(old, i++) : NULL,
                            order >= 0 ? picoql_result_row(new, j++) : NULL};
        if (is_shown(&pair, view)) pairs[count++] = pair;
    }
    return count;
}

static int by_size_of_change(const void *left, const void *right) {
    for (enum figure_column figure = BYTES; figure <= ALLOCS; figure++) {
        long long first = llabs(change(left, figure)), second = llabs(change(right, figure));
        if (first != second) return first > second ? -1 : 1;
    }
    return strcmp(either(left)[KEY].bytes, either(right)[KEY].bytes);
}

static struct picoql_value cell(const struct pair *pair, const struct column *column) {
    if (column->side == EITHER) return either(pair)[column->figure];
    if (column->side == CHANGE) return picoql_integer(change(pair, column->figure));
    const struct picoql_value *row = column->side == OLD ? pair->old : pair->new;
    return row || column->figure != SITE ? picoql_integer(amount(row, column->figure)) : picoql_null();
}

// On one line, the twelve names would be far wider than their figures, and than a terminal.
static char *heading(const struct column *column, bool on_two_lines) {
    char *name = new_text("%s", column->name), *gap = strchr(name, '_');
    if (gap && on_two_lines) *gap = '\n';
    return name;
}

bool site_changes_print(const struct picoql_result *old, const struct picoql_result *new, enum site_view view,
                        FILE *out, enum picoql_mode mode, struct picoql_error *error) {
    struct pair *pairs = new_array(old->row_count + new->row_count, sizeof *pairs);
    size_t count = match(old, new, view, pairs);
    qsort(pairs, count, sizeof *pairs, by_size_of_change);
    if (!count) say("no site has %s", view == SITES_GROWN ? "grown" : "changed");

    const struct column *columns = view == SITES_GROWN ? growth_columns : full_columns;
    size_t width = view == SITES_GROWN ? COUNT_OF(growth_columns) : COUNT_OF(full_columns);
    char *names[COUNT_OF(full_columns)];
    for (size_t i = 0; i < width; i++)
        names[i] = heading(&columns[i], mode == PICOQL_MODE_BOX && view != SITES_GROWN);
    struct picoql_value *values = new_array(count * width, sizeof *values);
    for (size_t i = 0; i < count * width; i++) values[i] = cell(&pairs[i / width], &columns[i % width]);

    struct picoql_result table = {
        .column_count = (int)width, .names = (const char **)names, .row_count = count, .values = values};
    bool printed = print_readable(out, mode, &table, NULL, error);
    for (size_t i = 0; i < width; i++) free(names[i]);
    free(values);
    free(pairs);
    return printed;
}
