#include "memq/web/queries.h"

#include <ctype.h>
#include <stdlib.h>

#include "memq/client/baseline.h"
#include "memq/client/memory.h"
#include "memq/client/script.h"
#include "memq/web/values.h"

enum { MAX_QUERIES = 256, DEFAULT_ROWS = 100000, MAX_ROWS = 1000000, MAX_REPLY_MIB = 128 };

struct item {
    struct picoql_query query;  // With one row more than was asked for, to know of truncation.
    struct picoql_result result;
    struct picoql_error error;
};

struct batch {
    struct item *items;
    size_t count;
    size_t max_bytes;  // Of all results together.
    struct target *target;
    bool has_changed_target;
};

static bool read_params(json_t *object, struct picoql_query *query, struct picoql_error *error) {
    struct picoql_param *params = new_array(json_object_size(object), sizeof *params);
    query->params = params;
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        params[query->param_count].name = name;
        if (!value_from_json(value, &params[query->param_count++].value))
            return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "the parameter \"%s\" is no SQL value", name);
    }
    return true;
}

static bool read_query(json_t *json, struct picoql_query *query, struct picoql_error *error) {
    json_t *params = NULL;
    json_int_t max_rows = DEFAULT_ROWS;
    json_error_t fault;
    size_t length;
    if (json_unpack_ex(json, &fault, 0, "{ss%s?os?I}", "sql", &query->sql, &length, "params", &params,
                       "max_rows", &max_rows) != 0)
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "a query is {\"sql\", \"params\", \"max_rows\"}: %s",
                           fault.text);
    if (strlen(query->sql) != length) return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "the SQL holds a NUL");
    if (params && !json_is_object(params))
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"params\" must be an object");
    if (max_rows < 0 || max_rows > MAX_ROWS)
        return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"max_rows\" must be from 0 to %d", MAX_ROWS);
    query->max_rows = max_rows + 1;
    return read_params(params, query, error);
}

static bool controls_transaction(const char *statement) {
    static const char *const keywords[] = {"BEGIN", "COMMIT", "END", "RELEASE", "ROLLBACK", "SAVEPOINT"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        size_t length = strlen(keywords[i]);
        if (strncasecmp(statement, keywords[i], length) == 0 && !isalnum((unsigned char)statement[length]))
            return true;
    }
    return false;
}

// Matching sites across stack depths is slow, so a connection keeps the result. Once the program has more
// sites, the view is dropped, and the first statement that misses it has them matched again.
static bool drop_stale_matches(struct target *target, struct picoql_error *error) {
    static const struct picoql_query is_stale = {.sql = "SELECT 1 FROM _shared_depths WHERE differ"
                                                        " AND (SELECT count(*) FROM _kept_matches WHERE NOT "
                                                        "is_baseline) < (SELECT count(*) FROM main._sites)"};
    struct picoql_result stale;
    if (!target->options.baseline) return true;
    if (!target_query(target, &is_stale, &stale, error)) return false;
    bool is_current = !stale.row_count;
    picoql_result_deinit(&stale);
    return is_current || execute_each(target->session, "DROP VIEW IF EXISTS temp.site_matches", error) ||
           error->kind == PICOQL_ERROR_GONE;
}

// The profile of a program that has ended has the view again, and is matched by the statement itself.
static bool query_with_matches(struct target *target, const struct picoql_query *query,
                               struct picoql_result *result, struct picoql_error *error) {
    static const char renew[] =
        "DELETE FROM _kept_matches; INSERT INTO _kept_matches SELECT * FROM _site_matches;"
        "CREATE TEMP VIEW site_matches AS SELECT * FROM _kept_matches";
    if (target_query(target, query, result, error)) return true;
    if (!target->options.baseline || !misses_site_matches(error)) return false;
    return (execute_each(target->session, renew, error) || error->kind == PICOQL_ERROR_GONE) &&
           target_query(target, query, result, error);
}

static bool run_statement(struct batch *batch, struct item *item, const char *statement) {
    picoql_result_deinit(&item->result);
    if (pool_is_abandoned(batch->target))
        return picoql_fail(&item->error, PICOQL_ERROR_CANCELLED, "the request was dropped");
    if (controls_transaction(statement))
        return picoql_fail(&item->error, PICOQL_ERROR_DENIED,
                           "transactions are not allowed here: statements sent together see one instant");
    struct picoql_query query = item->query;
    query.sql = statement;
    if (!query_with_matches(batch->target, &query, &item->result, &item->error)) return false;
    if (!item->result.column_count) batch->has_changed_target = true;
    return true;
}

static size_t result_bytes(const struct picoql_result *result) {
    size_t count = result->row_count * result->column_count, bytes = count * sizeof *result->values;
    for (size_t i = 0; i < count; i++) bytes += result->values[i].size;
    return bytes;
}

static bool run_items(void *context, struct picoql_error *error) {
    struct batch *batch = context;
    size_t bytes = 0;
    if (!drop_stale_matches(batch->target, error)) return false;
    for (struct item *item = batch->items; item < batch->items + batch->count; item++) {
        bool ok = true;
        const char *rest = item->query.sql;
        for (char *statement; ok && (statement = next_statement(&rest, NULL)); free(statement))
            ok = run_statement(batch, item, statement);
        if (ok) item->error.kind = PICOQL_OK;
        bytes += result_bytes(&item->result);
        if (bytes > batch->max_bytes)
            return picoql_fail(error, PICOQL_ERROR_LIMIT,
                               "the results pass the limit of %d MiB; download them as CSV", MAX_REPLY_MIB);
    }
    return true;
}

static bool run_batch(struct batch *batch, struct pool *pool, int socket, struct picoql_error *error) {
    batch->target = pool_borrow(pool, socket, error);
    if (!batch->target) return false;
    bool ok = target_at_one_instant(batch->target, run_items, batch, error);
    pool_return(pool, batch->target, ok && !batch->has_changed_target);
    return ok;
}

static void item_deinit(struct item *item) {
    free((void *)item->query.params);
    picoql_result_deinit(&item->result);
}

static json_t *item_to_json(const struct item *item) {
    if (item->error.kind != PICOQL_OK) return error_to_json(&item->error);
    const struct picoql_result *result = &item->result;
    bool is_truncated = result->row_count == item->query.max_rows;
    json_t *columns = json_array(), *rows = json_array();
    for (int i = 0; i < result->column_count; i++)
        json_array_append_new(columns, text_to_json(result->names[i]));
    for (size_t position = 0; position < result->row_count - is_truncated; position++) {
        json_t *row = json_array();
        for (int i = 0; i < result->column_count; i++)
            json_array_append_new(row, value_to_json(picoql_result_row(result, position)[i]));
        json_array_append_new(rows, row);
    }
    return json_pack("{sososb}", "columns", columns, "rows", rows, "truncated", is_truncated);
}

json_t *queries_to_json(struct pool *pool, int socket, json_t *queries, struct picoql_error *error) {
    struct batch batch = {.count = json_array_size(queries), .max_bytes = (size_t)MAX_REPLY_MIB << 20};
    if (!json_is_array(queries) || batch.count > MAX_QUERIES) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "\"queries\" must be an array of at most %d", MAX_QUERIES);
        return NULL;
    }
    batch.items = new_array(batch.count, sizeof *batch.items);
    bool ok = true;
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = read_query(json_array_get(queries, i), &batch.items[i].query, error);
    json_t *results = ok && run_batch(&batch, pool, socket, error) ? json_array() : NULL;
    for (size_t i = 0; i < batch.count; i++) {
        if (results) json_array_append_new(results, item_to_json(&batch.items[i]));
        item_deinit(&batch.items[i]);
    }
    free(batch.items);
    return results;
}

bool query_to_csv(struct pool *pool, int socket, json_t *query, FILE *out, struct picoql_error *error) {
    struct item item = {0};
    bool ok = read_query(query, &item.query, error);
    item.query.max_rows = 0;
    ok = ok &&
         run_batch(&(struct batch){.items = &item, .count = 1, .max_bytes = SIZE_MAX}, pool, socket, error);
    if (ok && item.error.kind != PICOQL_OK) {
        *error = item.error;
        ok = false;
    }
    ok = ok && picoql_print_result(out, PICOQL_MODE_CSV, &item.result, error);
    item_deinit(&item);
    return ok;
}
