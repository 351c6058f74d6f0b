#include "picoql/base/result.h"

#include <stdlib.h>

#include "picoql/base/base.h"

enum { CHUNK_BYTES = 32 * 1024 };

// Text lives in chunks that never move.
struct picoql_result_storage {
    struct picoql_result_storage *previous;
    size_t size, used;
    char bytes[];
};

static bool charge(struct picoql_collector *collector, size_t bytes) {
    collector->used += bytes;
    return collector->used <= collector->limit ||
           picoql_fail(&collector->error, PICOQL_ERROR_LIMIT,
                       "the result is larger than the limit of %zu bytes; select fewer rows or columns",
                       collector->limit);
}

static bool copy_bytes(struct picoql_collector *collector, const char *bytes, size_t size,
                       const char **copy) {
    if (!charge(collector, size + 1)) return false;
    struct picoql_result_storage *chunk = collector->result->storage;
    if (!chunk || chunk->size - chunk->used <= size) {
        chunk = malloc(sizeof *chunk + size + CHUNK_BYTES);
        if (!chunk) return picoql_out_of_memory(&collector->error);
        *chunk = (struct picoql_result_storage){collector->result->storage, size + CHUNK_BYTES, 0};
        collector->result->storage = chunk;
    }
    char *place = chunk->bytes + chunk->used;
    memcpy(place, bytes, size);
    place[size] = '\0';
    chunk->used += size + 1;
    *copy = place;
    return true;
}

static bool collect_columns(void *context, int count, const char *const *names) {
    struct picoql_collector *collector = context;
    struct picoql_result *result = collector->result;
    if (count == 0) return true;
    result->names = calloc(count, sizeof *result->names);
    if (!result->names) return picoql_out_of_memory(&collector->error);
    result->column_count = count;
    for (int i = 0; i < count; i++)
        if (!copy_bytes(collector, names[i], strlen(names[i]), &result->names[i])) return false;
    return true;
}

static bool collect_row(void *context, int count, const struct picoql_value *values) {
    struct picoql_collector *collector = context;
    struct picoql_result *result = collector->result;
    if (!charge(collector, count * sizeof *values)) return false;
    if (result->row_count == collector->row_capacity) {
        collector->row_capacity += collector->row_capacity / 2 + 16;
        void *grown = reallocarray(result->values, collector->row_capacity, count * sizeof *values);
        if (!grown) return picoql_out_of_memory(&collector->error);
        result->values = grown;
    }
    struct picoql_value *row = result->values + result->row_count++ * count;
    for (int i = 0; i < count; i++) {
        row[i] = values[i];
        bool has_bytes = row[i].type == PICOQL_TEXT || row[i].type == PICOQL_BLOB;
        if (has_bytes && !copy_bytes(collector, row[i].bytes, row[i].size, &row[i].bytes)) return false;
    }
    return true;
}

struct picoql_sink picoql_collect(struct picoql_collector *collector, size_t limit,
                                  struct picoql_result *result) {
    *result = (struct picoql_result){0};
    *collector = (struct picoql_collector){.result = result, .limit = limit};
    return (struct picoql_sink){collect_columns, collect_row, collector};
}

bool picoql_collect_finish(struct picoql_collector *collector, bool ok, struct picoql_error *error) {
    if (ok) return true;
    if (collector->error.kind != PICOQL_OK) *error = collector->error;
    picoql_result_deinit(collector->result);
    return false;
}

int picoql_result_column(const struct picoql_result *result, const char *name) {
    for (int i = 0; i < result->column_count; i++)
        if (strcmp(result->names[i], name) == 0) return i;
    return -1;
}

void picoql_result_deinit(struct picoql_result *result) {
    while (result->storage) {
        struct picoql_result_storage *chunk = result->storage;
        result->storage = chunk->previous;
        free(chunk);
    }
    free(result->names);
    free(result->values);
    *result = (struct picoql_result){0};
}
