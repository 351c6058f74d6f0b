#include "memq/cli/top/figures.h"

#include <stdlib.h>

#include "memq/cli/interval.h"
#include "memq/client/memory.h"
#include "memq/client/script.h"

#define PARAMS(...) ((const struct picoql_param[]){__VA_ARGS__, {0}})

// `params` and `result` are optional. A failure leaves what was in `result`.
static bool execute(struct figures *figures, const char *sql, const struct picoql_param *params,
                    struct picoql_result *result, struct picoql_error *error) {
    struct picoql_query query = {.sql = sql, .params = params};
    while (params && params[query.param_count].name) query.param_count++;
    struct picoql_result fresh;
    if (!target_query(figures->target, &query, &fresh, error)) return false;
    picoql_result_deinit(result ? result : &fresh);
    if (result) *result = fresh;
    return true;
}

static bool ask(struct figures *figures, const char *name, const struct picoql_param *params,
                struct picoql_result *result, struct picoql_error *error) {
    return execute(figures, sql_file_find(sql_top_files, name)->text, params, result, error);
}

// A merged profile has no timeline.
static bool read_timeline(struct figures *figures, struct picoql_error *error) {
    if (ask(figures, "timeline", PARAMS({"is_native", figures->run.values[RUN_IS_NATIVE]}),
            &figures->timeline, error))
        return true;
    return error->kind == PICOQL_ERROR_UNAVAILABLE;
}

// A profile has no earlier sample to grow from, so its growth is what the script of that name finds.
static bool find_late_growth(struct figures *figures, struct picoql_error *error) {
    const char *script = sql_file_find(sql_scripts_files, "growth")->text;
    char *sql = new_text("UPDATE _top_sites SET growth = late.growth FROM (%.*s) late WHERE id = late.site",
                         (int)(strrchr(script, ';') - script), script);
    bool ok =
        execute(figures, sql, PARAMS({"last_percent", picoql_integer(50)}, {"limit", picoql_integer(-1)}),
                NULL, error);
    free(sql);
    return ok;
}

// The timeline of a program that waits in a system call stands still.
static void note_duration(struct figures *figures, double passed) {
    const struct picoql_result *timeline = &figures->timeline;
    double recorded = timeline->row_count
                          ? number_of(picoql_result_row(timeline, timeline->row_count - 1)[MOMENT_SECONDS])
                          : 0;
    figures->duration =
        passed > 0 && figures->duration + passed > recorded ? figures->duration + passed : recorded;
}

static bool sample(struct figures *figures, struct picoql_error *error) {
    bool is_first = !figures->sampled_at;
    // Notices are dear in a large heap, and those that matter here are known by its first block.
    bool wants_notice = is_first || !number_of(figures->run.values[RUN_ALLOCS]);
    if (is_first && !ask(figures, "begin", NULL, NULL, error)) return false;
    if (!ask(figures, "run", NULL, &figures->run, error)) return false;
    if (!figures->run.row_count)
        return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "the profile's table `process` is empty");
    if (!read_timeline(figures, error) ||
        (wants_notice && !ask(figures, "notice", NULL, &figures->notice, error)))
        return false;
    double now = interval_now(), passed = is_first ? 0 : now - figures->sampled_at;
    note_duration(figures, passed);
    if (!ask(figures, "sample",
             PARAMS({"is_first", picoql_integer(is_first)},
                    {"seconds", picoql_real(figures->is_live ? passed : figures->duration)}),
             NULL, error))
        return false;
    figures->sampled_at = now;
    if (is_first) figures->growth_starts = now;
    return figures->is_live || !figures->timeline.row_count || find_late_growth(figures, error);
}

// The temporary table goes with a program that ends, so its profile starts afresh.
bool figures_sample(struct figures *figures, struct picoql_error *error) {
    bool ok;
    do {
        if (figures->is_live != target_is_live(figures->target)) figures->sampled_at = 0;
        figures->is_live = target_is_live(figures->target);
        ok = sample(figures, error);
    } while (figures->is_live != target_is_live(figures->target));
    return ok;
}

// Naming a site is the dear part, so only those that are listed get a name, once.
static bool list(struct figures *figures, const struct picoql_param *params, struct picoql_error *error) {
    if (!ask(figures, "list", params, &figures->sites, error)) return false;
    json_t *nameless = allocated(json_array());
    for (size_t i = 0; i < figures->sites.row_count; i++) {
        const struct picoql_value *site = picoql_result_row(&figures->sites, i);
        if (site[SITE_NAME].type == PICOQL_NULL)
            json_array_append_new(nameless, json_integer(site[SITE_ID].integer));
    }
    char *ids = allocated(json_dumps(nameless, JSON_COMPACT));
    bool ok = !json_array_size(nameless) ||
              (ask(figures, "label", PARAMS({"ids", picoql_text(ids)}), NULL, error) &&
               ask(figures, "list", params, &figures->sites, error));
    free(ids);
    json_decref(nameless);
    return ok;
}

bool figures_list(struct figures *figures, const char *order, size_t count, struct picoql_error *error) {
    const struct picoql_param *params =
        PARAMS({"order", picoql_text(order)}, {"count", picoql_integer((int64_t)count)});
    if (list(figures, params, error)) return true;
    bool has_ended = figures->is_live != target_is_live(figures->target);
    return has_ended && figures_sample(figures, error) && list(figures, params, error);
}

bool figures_zero_growth(struct figures *figures, struct picoql_error *error) {
    if (!figures->is_live) return true;
    figures->growth_starts = figures->sampled_at;
    return execute(figures, "UPDATE _top_sites SET growth = 0 WHERE growth", NULL, NULL, error) ||
           !target_is_live(figures->target);
}

bool figures_describe(struct figures *figures, const char *name, int64_t site, struct picoql_result *lines,
                      struct picoql_error *error) {
    return ask(figures, name, PARAMS({"site", picoql_integer(site)}), lines, error);
}

void figures_deinit(struct figures *figures) {
    picoql_result_deinit(&figures->run);
    picoql_result_deinit(&figures->timeline);
    picoql_result_deinit(&figures->notice);
    picoql_result_deinit(&figures->sites);
}
