// Declares C structures as a SQL table. Rows are pointers to the caller's structures; nothing is copied.
//
//     static bool list_jobs(struct picoql_scan *scan, struct picoql_array *rows) {
//         const struct queue *queue = scan->context;
//         *rows = PICOQL_ARRAY(queue->jobs, queue->count);
//         return true;
//     }
//
//     const struct picoql_table jobs_table = {
//         .name = "jobs",
//         .doc = "One row per queued job.",
//         .array = list_jobs,
//         .columns = PICOQL_COLUMNS(
//             PICOQL_INT(struct job, id, "Serial number.", .unique = true, .pushdown = PICOQL_SORTED),
//             PICOQL_INT(struct job, parent_id, "The job that queued it.", PICOQL_NULL_IF(0)),
//             PICOQL_INT_AS("reads", struct job, counts.reads, "Reads so far."),
//             PICOQL_STRING(struct job, title, "What it does."),
//             PICOQL_COMPUTED("age", PICOQL_REAL, job_age, "Seconds since it was queued.")),
//     };
//
// Rows, and the text that they point to, must last until the statement ends (but see `row_size`).
// Callbacks run only while the host's structures are held (see server.h), but on several threads at once.
// Within a hold, every pass gives them in the same order. Two rows may be alike in every column, unless the
// table has `find`, PICOQL_KEY or PICOQL_RANGE.
// An equality on a column with no `find` or `pushdown` gets a hash index that lasts for the statement.
#ifndef PICOQL_TABLE_H
#define PICOQL_TABLE_H

#include "picoql/error.h"
#include "picoql/value.h"

#ifdef __cplusplus
extern "C" {
#endif

// One pass over a table, as its source sees it.
struct picoql_scan {
    void *context;  // the schema's
    bool saving;    // the rows go to picoql_save, not to a query
};

// Inclusive. An equality has low == high, and low > high never reaches a source.
struct picoql_bounds {
    int64_t low, high;
};

// What the query asks of a PICOQL_KEY or PICOQL_RANGE column; INT64_MIN to INT64_MAX when it asks nothing.
// A source must yield every row within the bounds, and may yield others.
struct picoql_bounds picoql_scan_bounds(const struct picoql_scan *scan, const char *column);

// Fails the statement and returns false. From `next`, call it and return NULL.
bool picoql_scan_fail(struct picoql_scan *scan, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Whether the statement is cancelled or out of time; if so, return false or NULL. It costs a few
// nanoseconds. Only a source that works long between two rows needs it.
bool picoql_scan_stopped(struct picoql_scan *scan);

// Says how far a long scan has come, in any unit. Arrays report by themselves.
void picoql_scan_progress(struct picoql_scan *scan, uint64_t done, uint64_t total);

// Rows `stride` bytes apart. They must stay in place until the statement ends.
struct picoql_array {
    const void *base;
    size_t count;
    size_t stride;
    bool indirect;  // the elements are pointers to rows; NULL ones are passed over
};

#define PICOQL_ARRAY(rows, n) ((struct picoql_array){(rows), (n), sizeof *(rows), false})
#define PICOQL_POINTER_ARRAY(pointers, n) ((struct picoql_array){(pointers), (n), sizeof(void *), true})

// Rows one at a time. `state` is `state_size` bytes, zeroed before `start`.
struct picoql_cursor {
    size_t state_size;
    size_t row_size;  // set when a row does not outlast the next call, so that an index copies it
    bool (*start)(struct picoql_scan *scan, void *state);        // optional
    const void *(*next)(struct picoql_scan *scan, void *state);  // NULL at the end
    void (*close)(void *state);                                  // optional; follows a failed start too
};

// How a query's conditions on an integer column narrow the scan.
enum picoql_pushdown {
    PICOQL_NO_PUSHDOWN,
    PICOQL_KEY,     // the source reads picoql_scan_bounds, which holds an equality or nothing
    PICOQL_RANGE,   // the same for =, <, <=, > and >=
    PICOQL_SORTED,  // the array, skipped rows included, ascends by this non-NULL column: picoql bisects it
};

// Like every name that ends with '_', these are for the macros alone.
enum picoql_storage {
    PICOQL_STORED_NOWHERE_,
    PICOQL_STORED_SIGNED_,
    PICOQL_STORED_UNSIGNED_,  // 64 bits keep their pattern, so the upper half reads as negative
    PICOQL_STORED_FLOATING_,
    PICOQL_STORED_POINTER_,
    PICOQL_STORED_CHARS_,
};

struct picoql_column {
    // Set by the macros below.
    const char *name;
    const char *doc;  // may be NULL when the column's or the table's name starts with '_'
    enum picoql_type type;
    enum picoql_storage storage;
    size_t offset, size;
    struct picoql_value (*compute)(void *context, const void *row);  // `type`, NULL or picoql_failure
    // In place of `compute`, where one function serves many columns.
    struct picoql_value (*compute_column)(void *context, const void *row, const struct picoql_column *column);
    int64_t sentinel;
    bool has_sentinel;

    // Options, given after the doc.
    bool unique;   // an integer, never NULL or repeated; the first is a saved table's INTEGER PRIMARY KEY
    bool indexed;  // a saved table has an index on it
    enum picoql_pushdown pushdown;
    size_t indexed_from;  // a saved table has an index on it from this many rows on, where a scan is slow
    // The one row with this value, or NULL. The key comes from SQL: check it. `skip` still applies.
    const void *(*find)(void *context, int64_t key);

    // picoql does not read these. They are for a host that combines saved files.
    const char *references;  // the table whose ids it holds
    const char *merge;       // how its values combine, in the host's words

    // Only for the last columns of a table in a picoql_layout: SQL that computes it from the others.
    const char *generated;
};

struct picoql_table {
    const char *name;
    const char *doc;
    const struct picoql_column *columns;

    // The rows: either `array` or `cursor`. An array is asked for once a statement, or, when the query
    // bounds a PICOQL_KEY or PICOQL_RANGE column, once a lookup.
    bool (*array)(struct picoql_scan *scan, struct picoql_array *rows);
    struct picoql_cursor cursor;
    bool (*skip)(void *context, const void *row);  // optional: true leaves the row out

    // Optional: why the table cannot be queried (or saved) now, or NULL when it can. It is called outside
    // the hold too. The text must outlast the schema.
    const char *(*unavailable)(void *context, bool saving);

    size_t typical_rows;  // a hint for ordering joins; 10,000 when 0

    // Optional, for a table with a PICOQL_KEY or PICOQL_RANGE column and no unique one: a number of the row's
    // own. Without it, such a table has other rowids when it is saved.
    int64_t (*rowid)(const void *row);

    const char *merge;  // optional, and only for the host: how the rows of several saved files combine

    bool needs_full_hold;  // see `hold_lightly` in server.h
};

#define PICOQL_COLUMNS(...) ((const struct picoql_column[]){__VA_ARGS__, {0}})

// Member columns: (row type, member, doc, options...). The _AS forms take the column's name first.
// A member of another C type fails to compile.
#define PICOQL_INT(row, member, ...) PICOQL_INT_AS(#member, row, member, __VA_ARGS__)
#define PICOQL_DOUBLE(row, member, ...) PICOQL_DOUBLE_AS(#member, row, member, __VA_ARGS__)
#define PICOQL_STRING(row, member, ...) PICOQL_STRING_AS(#member, row, member, __VA_ARGS__)

// Any integer, enum or bool.
#define PICOQL_INT_AS(column, row, member, ...)                                                              \
    PICOQL_MEMBER_(column, PICOQL_INTEGER, PICOQL_INTEGER_STORAGE_, row, member, __VA_ARGS__)

// A double or float; NaN is NULL.
#define PICOQL_DOUBLE_AS(column, row, member, ...)                                                           \
    PICOQL_MEMBER_(column, PICOQL_REAL, PICOQL_REAL_STORAGE_, row, member, __VA_ARGS__)

// A char pointer, where NULL is NULL, or a char array, which needs no NUL when full.
#define PICOQL_STRING_AS(column, row, member, ...)                                                           \
    PICOQL_MEMBER_(column, PICOQL_TEXT, PICOQL_TEXT_STORAGE_, row, member, __VA_ARGS__)

// (name, SQL type, function, doc, options...). Text is copied at once, so picoql_textf will do.
#define PICOQL_COMPUTED(column, sql_type, function, ...)                                                     \
    { .name = (column), .type = (sql_type), .compute = (function), .doc = __VA_ARGS__ }

// An option of an integer member: this value means NULL. -1 is all ones in an unsigned member of any width.
#define PICOQL_NULL_IF(value) .has_sentinel = true, .sentinel = (int64_t)(value)

// clang-format off
#define PICOQL_MEMBER_(column, sql_type, storage_of, row, member, ...)                                       \
    {.name = (column), .type = (sql_type), .storage = storage_of(((row *)0)->member),                        \
     .offset = offsetof(row, member), .size = sizeof(((row *)0)->member), .doc = __VA_ARGS__}

#define PICOQL_INTEGER_STORAGE_(member) _Generic((member),                                                   \
    char: (char)-1 < 0 ? PICOQL_STORED_SIGNED_ : PICOQL_STORED_UNSIGNED_, bool: PICOQL_STORED_UNSIGNED_,        \
    signed char: PICOQL_STORED_SIGNED_, unsigned char: PICOQL_STORED_UNSIGNED_,                                \
    short: PICOQL_STORED_SIGNED_, unsigned short: PICOQL_STORED_UNSIGNED_,                                     \
    int: PICOQL_STORED_SIGNED_, unsigned: PICOQL_STORED_UNSIGNED_,                                             \
    long: PICOQL_STORED_SIGNED_, unsigned long: PICOQL_STORED_UNSIGNED_,                                       \
    long long: PICOQL_STORED_SIGNED_, unsigned long long: PICOQL_STORED_UNSIGNED_)

#define PICOQL_REAL_STORAGE_(member) _Generic((member),                                                      \
    float: PICOQL_STORED_FLOATING_, double: PICOQL_STORED_FLOATING_)

#define PICOQL_TEXT_STORAGE_(member) _Generic(&(member),                                                     \
    char **: PICOQL_STORED_POINTER_, const char **: PICOQL_STORED_POINTER_,                                    \
    char *const *: PICOQL_STORED_POINTER_, const char *const *: PICOQL_STORED_POINTER_,                        \
    char (*)[sizeof(member)]: PICOQL_STORED_CHARS_, const char (*)[sizeof(member)]: PICOQL_STORED_CHARS_)
// clang-format on

#ifdef __cplusplus
}
#endif

#endif
