#include "memq/sqlite/instant.h"

#include "memq/sqlite/survey.h"
#include "memq/sqlite/values.h"
#include "picoql/base/base.h"

enum {
    SMALL_TABLE_ROWS = 10000,
    ROWS_PER_SECOND = 500000,  // roughly, to weigh a whole table against more lookups
    IDLE_SECONDS = 2,
    ROWS_PER_LOOK_AT_CLOCK = 4096,
};

struct instant {
    struct instant *next;
    struct client *client;
    int references;
    sqlite3_stmt *statement;  // NULL if it could not be surveyed, so that it may ask for anything
    bool reads_memory, is_one_request;
    struct scan *scans;
    struct link *link;  // NULL once the program has been let go
    unsigned rows_read;
    double asked_at;
};

static void let_go(struct instant *instant) {
    if (!instant->link) return;
    if (!instant->is_one_request)
        link_query(instant->link, &(struct picoql_query){.sql = "COMMIT"}, NULL, &(struct picoql_error){0});
    link_give_back(instant->link);
    instant->link = NULL;
}

static void let_go_if_served(struct instant *instant) {
    for (const struct scan *scan = instant->scans; scan; scan = scan->next)
        if (!scan->is_fetched) return;
    if (instant->statement && !instant->reads_memory) let_go(instant);
}

bool instant_query(struct instant *instant, struct picoql_query query, struct picoql_result *result,
                   struct picoql_error *error) {
    if (!instant->link)
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "the program has moved on since this statement began; run it again, with no other "
                           "cursor open");
    query.idle_seconds = IDLE_SECONDS;
    bool ok = link_query(instant->link, &query, result, error);
    instant->asked_at = picoql_now();
    if (!ok && error->kind == PICOQL_ERROR_TIMEOUT && strstr(error->message, "transaction"))
        picoql_fail(
            error, error->kind,
            "the program has moved on, since this statement ran too long or its rows were left unread "
            "for %d s; fetch them all at once, or query a snapshot from `memq save`",
            IDLE_SECONDS);
    return ok;
}

// A scan with keys is fetched only if it is small.
static bool try_to_fetch(struct instant *instant, struct scan *scan, size_t most_rows,
                         struct picoql_error *error) {
    struct picoql_query query = {.sql = scan->plan.sql, .max_rows = scan->plan.key_count ? most_rows : 0};
    if (!instant_query(instant, query, &scan->rows.result, error))
        return query.max_rows && error->kind == PICOQL_ERROR_LIMIT;
    scan->is_fetched = !query.max_rows || scan->rows.result.row_count < query.max_rows;
    if (!scan->is_fetched) rows_deinit(&scan->rows);
    return true;
}

// Once the lookups have taken about as long as all the rows would, it fetches those. Counting them is far
// cheaper than sending them.
static bool reconsider(struct instant *instant, struct scan *scan, struct picoql_error *error) {
    if (scan->lookup_seconds * ROWS_PER_SECOND < (double)scan->least_rows) return true;
    size_t most_rows = 3 * scan->least_rows;
    char *sql = sqlite3_mprintf("SELECT count(*) FROM (%s LIMIT %llu)", scan->plan.sql,
                                (unsigned long long)most_rows);
    struct picoql_result count = {0};
    bool ok = sql ? instant_query(instant, (struct picoql_query){.sql = sql}, &count, error)
                  : picoql_out_of_memory(error);
    bool fits = count.row_count && (size_t)count.values[0].integer < most_rows;
    scan->least_rows = fits ? SIZE_MAX : most_rows;  // If they fit and yet fail, lookups go on for good.
    picoql_result_deinit(&count);
    sqlite3_free(sql);
    return ok && (!fits || try_to_fetch(instant, scan, most_rows, error));
}

static bool set_up(struct instant *instant, const struct plan *plan, struct picoql_error *error) {
    if (!plan->setup_length) return true;
    char *sql = strndup(plan->sql - plan->setup_length, plan->setup_length);
    bool ok = sql ? instant_query(instant, (struct picoql_query){.sql = sql}, NULL, error)
                  : picoql_out_of_memory(error);
    free(sql);
    return ok;
}

static bool look_up(struct instant *instant, const struct scan *scan, const struct table_shape *table,
                    const struct lookup *lookup, struct rows *rows, struct picoql_error *error) {
    static const char *const names[MAX_KEYS] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    struct picoql_param params[MAX_KEYS];
    for (int i = 0; i < lookup->count; i++)
        params[i] = (struct picoql_param){names[i], lookup->keys[i].value};
    char *sql = plan_sql_with_keys(&scan->plan, table, lookup);
    struct picoql_query query = {.sql = sql, .params = params, .param_count = lookup->count};
    bool ok = sql ? instant_query(instant, query, &rows->result, error) : picoql_out_of_memory(error);
    sqlite3_free(sql);
    return ok;
}

static struct scan *find_scan(const struct instant *instant, const char *plan) {
    struct scan *scan = instant->scans;
    while (scan && strcmp(scan->text, plan) != 0) scan = scan->next;
    return scan;
}

static struct scan *add_scan(struct instant *instant, const char *plan, struct picoql_error *error) {
    struct scan *scan = find_scan(instant, plan);
    if (scan) return scan;
    size_t size = strlen(plan) + 1;
    if (!(scan = malloc(sizeof *scan + size))) return picoql_out_of_memory(error), NULL;
    *scan = (struct scan){.next = instant->scans, .least_rows = SMALL_TABLE_ROWS};
    plan_parse(memcpy(scan->text, plan, size), &scan->plan);
    instant->scans = scan;
    bool ok = set_up(instant, &scan->plan, error) &&
              (instant->is_one_request || try_to_fetch(instant, scan, SMALL_TABLE_ROWS, error));
    return ok ? scan : NULL;
}

static uint64_t hash_keys(const struct lookup *lookup) {
    uint64_t hash = 0;
    for (int i = 0; i < lookup->count; i++) hash = value_hash(hash, lookup->keys[i].value);
    return hash;
}

static bool answer(struct instant *instant, struct scan *scan, const struct table_shape *table,
                   const struct lookup *lookup, struct rows *own, struct picoql_error *error) {
    if (!scan->is_fetched && instant->is_one_request) {
        scan->keys_hash = hash_keys(lookup);
        return scan->is_fetched = look_up(instant, scan, table, lookup, &scan->rows, error);
    }
    if (!scan->is_fetched && !reconsider(instant, scan, error)) return false;
    if (scan->is_fetched && (!scan->keys_hash || scan->keys_hash == hash_keys(lookup))) return true;
    double start = picoql_now();
    bool ok = look_up(instant, scan, table, lookup, own, error);
    scan->lookup_seconds += picoql_now() - start;
    return ok;
}

struct scan *instant_scan(struct instant *instant, const char *plan, const struct table_shape *table,
                          sqlite3_value **arguments, struct lookup *lookup, struct rows *own,
                          struct picoql_error *error) {
    struct scan *scan = add_scan(instant, plan, error);
    if (!scan) return NULL;
    *lookup = plan_lookup(&scan->plan, table, arguments);
    if (!lookup->matches_nothing && !answer(instant, scan, table, lookup, own, error)) return NULL;
    let_go_if_served(instant);
    return scan;
}

static struct instant *begin(struct client *client, sqlite3_stmt *statement, const struct survey *survey,
                             struct picoql_error *error) {
    struct instant *instant = malloc(sizeof *instant);
    if (!instant) return picoql_out_of_memory(error), NULL;
    *instant = (struct instant){.next = client->instants,
                                .client = client,
                                .references = 1,
                                .statement = statement,
                                .reads_memory = survey->reads_memory,
                                .is_one_request = survey->is_one_request,
                                .link = link_take(client->program, error)};
    client->instants = instant;
    // A lone request needs no transaction, which would stop every thread of a --native program.
    bool ok = instant->link && (instant->is_one_request ||
                                instant_query(instant, (struct picoql_query){.sql = "BEGIN"}, NULL, error));
    for (size_t i = 0; ok && i < survey->plans.count; i++)
        ok = add_scan(instant, survey->plans.items[i], error);
    if (ok) return instant;
    instant_leave(instant);
    return NULL;
}

static bool has_instant(const struct client *client, const sqlite3_stmt *statement) {
    const struct instant *instant = client->instants;
    while (instant && instant->statement != statement) instant = instant->next;
    return instant;
}

static bool survey_has(const struct survey *survey, const char *plan) {
    for (size_t i = 0; plan && i < survey->plans.count; i++)
        if (strcmp(survey->plans.items[i], plan) == 0) return true;
    return !plan && survey->reads_memory;
}

// SQLite does not say which statement is calling. It is one that has started, and that needs what is asked
// for.
struct instant *instant_enter(struct client *client, const char *plan, struct picoql_error *error) {
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(client->db, each));) {
        struct survey survey;
        if (!sqlite3_stmt_busy(each) || has_instant(client, each) || !survey_take(each, &survey)) continue;
        bool is_caller = survey_has(&survey, plan);
        struct instant *instant = is_caller ? begin(client, each, &survey, error) : NULL;
        survey_deinit(&survey);
        if (is_caller) return instant;
    }
    for (struct instant *each = client->instants; each; each = each->next) {
        if (each->statement && !(plan ? find_scan(each, plan) != NULL : each->reads_memory)) continue;
        each->references++;
        return each;
    }
    return begin(client, NULL, &(struct survey){0}, error);
}

static void unlist(struct instant *instant) {
    struct instant **place = &instant->client->instants;
    while (*place != instant) place = &(*place)->next;
    *place = instant->next;
}

void instant_leave(void *context) {
    struct instant *instant = context;
    if (!instant || --instant->references) return;
    unlist(instant);
    let_go(instant);
    for (struct scan *scan; (scan = instant->scans); free(scan)) {
        instant->scans = scan->next;
        rows_deinit(&scan->rows);
    }
    free(instant);
}

void instant_touch(struct instant *instant) {
    struct client *client = instant->client;
    client->opening = NULL;
    if (client->instants != instant) {
        unlist(instant);
        instant->next = client->instants;
        client->instants = instant;
    }
    // A statement that is busy with rows it already has is not idle. A failure shows at its next request.
    if (instant->link && ++instant->rows_read % ROWS_PER_LOOK_AT_CLOCK == 0 &&
        picoql_now() - instant->asked_at > IDLE_SECONDS / 4.0)
        instant_query(instant, (struct picoql_query){.sql = "SELECT 1"}, NULL, &(struct picoql_error){0});
}
