#include "picoql/vtab/source.h"

#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/vtab/column.h"

enum { ROWS_PER_CHECK = 1024 };

static const struct picoql_rows *rows_of(const struct picoql_scan *scan) {
    return ((const struct picoql_source *)scan)->rows;
}

struct picoql_bounds picoql_scan_bounds(const struct picoql_scan *scan, const char *column) {
    const struct picoql_filter *filter = &((const struct picoql_source *)scan)->filter;
    for (int i = 0; i < filter->count; i++)
        if (strcmp(filter->columns[i].column->name, column) == 0) return filter->columns[i].bounds;
    return (struct picoql_bounds){INT64_MIN, INT64_MAX};
}

bool picoql_scan_fail(struct picoql_scan *scan, const char *format, ...) {
    struct picoql_error *error = &rows_of(scan)->run->error;
    if (error->kind != PICOQL_OK) return false;
    va_list arguments;
    va_start(arguments, format);
    picoql_vfail(error, PICOQL_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool picoql_scan_stopped(struct picoql_scan *scan) { return !picoql_run_in_time(rows_of(scan)->run); }

void picoql_scan_progress(struct picoql_scan *scan, uint64_t done, uint64_t total) {
    picoql_run_report(rows_of(scan)->run, rows_of(scan)->table->name, done, total);
}

bool picoql_source_init(struct picoql_source *source, struct picoql_rows *rows) {
    *source = (struct picoql_source){.scan = {rows->context, rows->run->saving}, .rows = rows};
    source->state = malloc(rows->table->cursor.state_size + 1);
    return source->state || picoql_out_of_memory(&rows->run->error);
}

void picoql_source_deinit(struct picoql_source *source) {
    picoql_source_close(source);
    free(source->state);
}

static const void *element(const struct picoql_array *array, size_t position) {
    const char *place = (const char *)array->base + position * array->stride;
    return array->indirect ? PICOQL_LOAD(const void *, place) : place;
}

// How many elements lie below `limit`, or at it too. A null pointer goes with the next row.
static size_t bisect(struct picoql_source *source, const struct picoql_column *column, int64_t limit,
                     bool inclusive) {
    size_t low = source->position, high = source->array.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2, probe = middle;
        const void *row = NULL;
        while (probe < high && !(row = element(&source->array, probe))) probe++;
        int64_t value = row ? picoql_read_column(column, &source->scan, row).integer : 0;
        if (row && (value < limit || (inclusive && value == limit)))
            low = probe + 1;
        else
            high = middle;
    }
    return low;
}

static bool open_array(struct picoql_source *source) {
    struct picoql_rows *rows = source->rows;
    const struct picoql_bounded_column *columns = source->filter.columns;
    bool whole = true;
    for (int i = 0; i < source->filter.count; i++) whole &= columns[i].column->pushdown == PICOQL_SORTED;

    source->array = whole && rows->listed ? rows->whole : (struct picoql_array){0};
    if (!(whole && rows->listed) && !rows->table->array(&source->scan, &source->array)) return false;
    if (whole) {
        rows->whole = source->array;
        rows->listed = true;
    }
    for (int i = 0; i < source->filter.count; i++) {
        if (columns[i].column->pushdown != PICOQL_SORTED) continue;
        source->position = bisect(source, columns[i].column, columns[i].bounds.low, false);
        source->array.count = bisect(source, columns[i].column, columns[i].bounds.high, true);
    }
    source->kind = PICOQL_SOURCE_ARRAY;
    return true;
}

static bool open_cursor(struct picoql_source *source) {
    const struct picoql_cursor *cursor = &source->rows->table->cursor;
    memset(source->state, 0, cursor->state_size);
    source->kind = PICOQL_SOURCE_CURSOR;
    return !cursor->start || cursor->start(&source->scan, source->state);
}

bool picoql_source_open(struct picoql_source *source) {
    const struct picoql_table *table = source->rows->table;
    source->position = 0;
    for (int i = 0; i < source->filter.count; i++) {
        const struct picoql_bounded_column *bounded = &source->filter.columns[i];
        if (!bounded->column->find || bounded->bounds.low != bounded->bounds.high) continue;
        const void *row = bounded->column->find(source->scan.context, bounded->bounds.low);
        source->array = (struct picoql_array){.base = row, .count = row != NULL};
        source->kind = PICOQL_SOURCE_ARRAY;
        return true;
    }
    return (table->array ? open_array(source) : open_cursor(source)) ||
           picoql_scan_fail(&source->scan, "%s could not be read", table->name);
}

static bool is_wanted(struct picoql_source *source, const void *row) {
    const struct picoql_table *table = source->rows->table;
    if (table->skip && table->skip(source->scan.context, row)) return false;
    for (int i = 0; i < source->filter.count; i++) {
        const struct picoql_bounded_column *bounded = &source->filter.columns[i];
        struct picoql_value value = picoql_read_column(bounded->column, &source->scan, row);
        if (value.type != PICOQL_INTEGER || value.integer < bounded->bounds.low ||
            value.integer > bounded->bounds.high)
            return false;
    }
    return true;
}

// SQLite checks the limits between rows, but cannot while rows are skipped or indexed.
static bool check_in(struct picoql_source *source) {
    if (source->kind == PICOQL_SOURCE_ARRAY)
        picoql_scan_progress(&source->scan, source->position, source->array.count);
    return picoql_run_within_limits(source->rows->run);
}

const void *picoql_source_next(struct picoql_source *source) {
    while (source->kind != PICOQL_SOURCE_CLOSED) {
        const void *row;
        if (source->kind == PICOQL_SOURCE_ARRAY) {
            if (source->position >= source->array.count) break;
            row = element(&source->array, source->position);
        } else {
            row = source->rows->table->cursor.next(&source->scan, source->state);
            if (!row) break;
        }
        if (++source->position % ROWS_PER_CHECK == 0 && !check_in(source)) break;
        if (row && is_wanted(source, row)) return row;
    }
    return NULL;
}

void picoql_source_close(struct picoql_source *source) {
    const struct picoql_cursor *cursor = &source->rows->table->cursor;
    if (source->kind == PICOQL_SOURCE_CURSOR && cursor->close) cursor->close(source->state);
    source->kind = PICOQL_SOURCE_CLOSED;
}
