// Column groups and conversions that several tables share.
#pragma once

#include "memq/recording/heap/objects.h"
#include "memq/recording/heap/sites.h"
#include "memq/tables/base/merging.h"
#include "memq/tables/base/snapshot.h"

#define READS_DOC "Machine reads."
#define WRITES_DOC "Machine writes."
#define READ_BYTES_DOC "Bytes read, repeats included."
#define WRITTEN_BYTES_DOC "Bytes written, repeats included."

// The four Counts, from the `counts` member of a row.
#define COUNTS_COLUMNS(row)                                                                                  \
    PICOQL_INT_AS("reads", row, counts.accesses[READ], READS_DOC, MERGE_SUM),                                \
        PICOQL_INT_AS("writes", row, counts.accesses[WRITE], WRITES_DOC, MERGE_SUM),                         \
        PICOQL_INT_AS("read_bytes", row, counts.bytes[READ], READ_BYTES_DOC, MERGE_SUM),                     \
        PICOQL_INT_AS("written_bytes", row, counts.bytes[WRITE], WRITTEN_BYTES_DOC, MERGE_SUM)

// Defines a computed column's function from an expression of `row`, a pointer to `type`, and of `snapshot`.
#define COLUMN(name, type, value)                                                                            \
    static struct picoql_value name(void *context, const void *untyped_row) {                                \
        const struct snapshot *snapshot = context;                                                           \
        const type *row = untyped_row;                                                                       \
        (void)snapshot, (void)row;                                                                           \
        return value;                                                                                        \
    }

// The same for all four Counts, from a function that fills them for a row, or is false when memory runs out.
#define COUNTS_FUNCTION_(name, source, member)                                                               \
    static struct picoql_value name(void *context, const void *row) {                                        \
        struct counts counts;                                                                                \
        if (run_is_native()) return picoql_null();                                                           \
        return source(context, row, &counts) ? picoql_integer(counts.member) : out_of_memory();              \
    }
#define COUNTS_FUNCTIONS(source)                                                                             \
    COUNTS_FUNCTION_(source##_reads, source, accesses[READ])                                                 \
    COUNTS_FUNCTION_(source##_writes, source, accesses[WRITE])                                               \
    COUNTS_FUNCTION_(source##_read_bytes, source, bytes[READ])                                               \
    COUNTS_FUNCTION_(source##_written_bytes, source, bytes[WRITE])
#define COMPUTED_COUNTS_COLUMNS(source)                                                                      \
    PICOQL_COMPUTED("reads", PICOQL_INTEGER, source##_reads, READS_DOC, MERGE_SUM),                          \
        PICOQL_COMPUTED("writes", PICOQL_INTEGER, source##_writes, WRITES_DOC, MERGE_SUM),                   \
        PICOQL_COMPUTED("read_bytes", PICOQL_INTEGER, source##_read_bytes, READ_BYTES_DOC, MERGE_SUM),       \
        PICOQL_COMPUTED("written_bytes", PICOQL_INTEGER, source##_written_bytes, WRITTEN_BYTES_DOC,          \
                        MERGE_SUM)

// The same for the three states of bytes, which are NULL in a row that fails `has_states`.
#define STATES_FUNCTION_(source, has_states, member)                                                         \
    static struct picoql_value source##_##member(void *context, const void *row) {                           \
        struct byte_states states;                                                                           \
        if (run_is_native() || !has_states(row)) return picoql_null();                                       \
        return source(context, row, &states) ? picoql_integer(states.member) : out_of_memory();              \
    }
#define STATES_FUNCTIONS(source, has_states)                                                                 \
    STATES_FUNCTION_(source, has_states, unwritten)                                                          \
    STATES_FUNCTION_(source, has_states, untouched) STATES_FUNCTION_(source, has_states, unread)
#define COMPUTED_STATES_COLUMNS(source)                                                                      \
    PICOQL_COMPUTED("unwritten_bytes", PICOQL_INTEGER, source##_unwritten,                                   \
                    "Bytes never written, nor zeroed by calloc. NULL outside heap and pool.", MERGE_SUM),    \
        PICOQL_COMPUTED("untouched_bytes", PICOQL_INTEGER, source##_untouched,                               \
                        "Bytes never read or written. NULL outside heap and pool.", MERGE_SUM),              \
        PICOQL_COMPUTED("unread_bytes", PICOQL_INTEGER, source##_unread,                                     \
                        "Bytes written and never read. NULL outside heap and pool.", MERGE_SUM)

// Defines a table's `array` function for an ARRAY in derived data.
#define DERIVED_ROWS(name, derived, type, member)                                                            \
    static bool name(struct picoql_scan *scan, struct picoql_array *rows) {                                  \
        const type *data = derived_get(&(derived), scan->context, scan);                                     \
        if (data) *rows = PICOQL_ARRAY(data->member.items, data->member.count);                              \
        return data;                                                                                         \
    }

// Defines a table's `skip` function from a condition on `row`.
#define ROW_TEST(name, type, condition)                                                                      \
    static bool name(void *context, const void *untyped_row) {                                               \
        const type *row = untyped_row;                                                                       \
        return (void)context, (condition);                                                                   \
    }

// Defines the `array` function list_NAME for a C array, or for one whose element 0 is unused.
#define ROWS(name, base, length)                                                                             \
    static bool list_##name(struct picoql_scan *scan, struct picoql_array *rows) {                           \
        *rows = PICOQL_ARRAY(base, length);                                                                  \
        return (void)scan, true;                                                                             \
    }
#define ROWS_AFTER_FIRST(name, base, length)                                                                 \
    ROWS(name, (length) ? (base) + 1 : NULL, (length) ? (length)-1 : 0)

// The same and a `find` function, where the index is the id.
#define ROWS_BY_ID(name, base, length)                                                                       \
    ROWS_AFTER_FIRST(name, base, length)                                                                     \
    static const void *find_##name(void *context, int64_t id) {                                              \
        (void)context;                                                                                       \
        return id > 0 && (uint64_t)id < (length) ? (base) + id : NULL;                                       \
    }

static inline struct picoql_value integer_if(bool is_known, uint64_t value) {
    return is_known ? picoql_integer(value) : picoql_null();
}

// For a figure that takes accesses or instructions.
static inline struct picoql_value unless_native(struct picoql_value value) {
    return run_is_native() ? picoql_null() : value;
}

// The `unavailable` of a table that has only such figures.
static inline const char *needs_valgrind(void *context, bool saving) {
    (void)context, (void)saving;
    return run_is_native() ? "this table needs a run without --native" : NULL;
}

static inline const char *object_kind_name(enum object_kind kind) {
    static const char *const names[] = {"pool", "heap", "stack", "global", "mmap", "other"};
    return names[min_u64(kind, OBJECT_OTHER)];
}

static inline enum object_kind kind_of_site(uint32_t site_id) {
    return is_real_site(site_id) ? SITES[site_id].kind : UINT32_MAX - site_id;
}
