// The tables of --collect=flow. memq/analyses/flow/sql/views.sql names and sums the flows.
//
//     SELECT name, site_id, threads, writes FROM shared_cache_lines WHERE false_sharing;
#include "memq/tables/base/analyses.h"

#include "memq/analyses/flow/server/globals.h"
#include "memq/analyses/flow/server/users.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"

DEFINE_IS_OFF(flow)

// See on_module in hooks.c.
static void *list_variables(const struct link_request *request, size_t *size) {
    struct binary *binary = binaries_of(request->offset);
    size_t count = binary ? binary_global_count(binary) : 0;
    struct span *spans = calloc(count + 1, sizeof *spans);
    for (size_t i = 0; spans && i < count; i++)
        binary_global_bounds(binary, i, &spans[i].start, &spans[i].end);
    *size = (count + 1) * sizeof *spans;
    return spans;
}

static struct picoql_value storage_kind(uint32_t storage) {
    return picoql_text(object_kind_name(is_global_storage(storage) ? OBJECT_GLOBAL : kind_of_site(storage)));
}

static struct picoql_value storage_site(uint32_t storage) {
    return integer_if(storage < FIRST_GLOBAL_STORAGE, storage);
}

#define STORAGE_FUNCTIONS(prefix, type, storage)                                                             \
    COLUMN(prefix##_kind, type, storage_kind(storage))                                                       \
    COLUMN(prefix##_site, type, storage_site(storage))                                                       \
    COLUMN(prefix##_name, type, picoql_text(storage_symbol(storage)))
#define STORAGE_COLUMNS(prefix, name, rule)                                                                  \
    PICOQL_COMPUTED("object_kind", PICOQL_TEXT, prefix##_kind, "pool, heap, stack, global, mmap or other.",  \
                    rule),                                                                                   \
        PICOQL_COMPUTED("site_id", PICOQL_INTEGER, prefix##_site,                                            \
                        "The site of the memory; NULL for stack, global and other.", rule,                   \
                        .references = "_sites"),                                                             \
        PICOQL_COMPUTED(name, PICOQL_TEXT, prefix##_name,                                                    \
                        "The global variable; NULL where no symbol names the bytes.", rule)

ROWS_AFTER_FIRST(flows, FLOWS, FLOW_COUNT)
STORAGE_FUNCTIONS(flow, struct flow, row->storage)
COLUMN(flow_variable_address, struct flow,
       storage_variable(row->storage) ? picoql_integer(storage_variable(row->storage)->start) : picoql_null())

static const struct picoql_table flows_table = {
    .name = "_flows",
    .array = list_flows,
    .unavailable = flow_is_off,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("producer_function_id", struct flow, producer,
                      "The function that last wrote the bytes; NULL if none has since they were allocated or "
                      "mapped.",
                      PICOQL_NULL_IF(0), MERGE_KEY, .references = "functions"),
        PICOQL_INT_AS("consumer_function_id", struct flow, consumer, "The function that read them.",
                      MERGE_KEY, .references = "functions"),
        STORAGE_COLUMNS(flow, "variable", MERGE_KEY),
        PICOQL_COMPUTED("address", PICOQL_INTEGER, flow_variable_address, "Of the variable.", MERGE_KEY),
        PICOQL_INT(struct flow, bytes, "All bytes read, re-reads included.", MERGE_SUM),
        PICOQL_INT(struct flow, addresses,
                   "Distinct addresses among them; when merged, the sum over processes.", MERGE_SUM),
        PICOQL_INT(struct flow, fresh_bytes,
                   "Bytes that this consumer read for the first time since their write.", MERGE_SUM)),
};

ROWS_AFTER_FIRST(thread_flows, THREAD_FLOWS, THREAD_FLOW_COUNT)

static const struct picoql_table thread_flows_table = {
    .name = "thread_flows",
    .doc = "One row per thread that wrote bytes and thread that read them, which may be the same. Needs "
           "--collect=flow.",
    .array = list_thread_flows,
    .unavailable = flow_is_off,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("producer_thread_id", struct thread_flow, producer,
                      "The thread that last wrote the bytes; NULL if none has.", PICOQL_NULL_IF(0), MERGE_KEY,
                      .references = "threads"),
        PICOQL_INT_AS("consumer_thread_id", struct thread_flow, consumer, "The thread that read them.",
                      MERGE_KEY, .references = "threads"),
        PICOQL_INT(struct thread_flow, bytes, "All bytes read, re-reads included.", MERGE_SUM)),
};

DERIVED_ROWS(list_lines, derived_line_usage, struct line_usage, lines)
DERIVED_ROWS(list_users, derived_line_usage, struct line_usage, users)

static const struct line_usage *usage(void) { return derived_line_usage.data; }

static bool is_unshared(void *context, const void *row) {
    (void)context;
    return !is_shared(&((const struct classified_line *)row)->sharing.whole);
}

STORAGE_FUNCTIONS(line, struct classified_line, row->sharing.whole.top_writer->storage)
COLUMN(line_address, struct classified_line, picoql_integer(SHARED_LINES[row - usage()->lines.items].address))
COLUMN(line_is_false, struct classified_line, picoql_integer(is_falsely_shared(&row->sharing.whole)))
COLUMN(line_is_contended, struct classified_line, picoql_integer(is_contended(&row->sharing)))
COLUMN(line_users, struct classified_line, describe_users(usage(), row))

static const struct picoql_table shared_lines_table = {
    .name = "shared_cache_lines",
    .doc = "One row per 64-byte line that one thread wrote and another used. It is named after what its most "
           "frequent writer used. Needs --collect=flow.",
    .array = list_lines,
    .skip = is_unshared,
    .unavailable = flow_is_off,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("address", PICOQL_INTEGER, line_address, "Of its first byte.", MERGE_KEY),
        STORAGE_COLUMNS(line, "name", MERGE_COPY),
        PICOQL_INT_AS("threads", struct classified_line, sharing.whole.threads,
                      "All threads that touched it.", MERGE_COPY),
        PICOQL_INT_AS("writes", struct classified_line, sharing.whole.writes, "All writes to it.",
                      MERGE_SHARED_SUM),
        PICOQL_COMPUTED("false_sharing", PICOQL_INTEGER, line_is_false,
                        "1 if no byte that one thread wrote was used by another.", MERGE_COPY),
        PICOQL_COMPUTED("contended", PICOQL_INTEGER, line_is_contended,
                        "1 if threads keep busy on separate bytes of it, whoever set them up or sums them.",
                        MERGE_COPY),
        PICOQL_COMPUTED("users", PICOQL_TEXT, line_users,
                        "Up to three threads that use it most, in words; `cache_line_users` has them all.",
                        MERGE_COPY)),
};

COLUMN(user_name_column, struct line_user, user_name(row))
COLUMN(user_reads, struct line_user, integer_if(row->is_counted, row->accesses[READ]))

static const struct picoql_table users_table = {
    .name = "_cache_line_users",
    .array = list_users,
    .unavailable = flow_is_off,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct line_user, address, "Of the line, as in `shared_cache_lines`.", MERGE_KEY),
        PICOQL_INT_AS("thread_id", struct line_user, thread, "The thread.", MERGE_KEY,
                      .references = "threads"),
        PICOQL_COMPUTED("name", PICOQL_TEXT, user_name_column,
                        "As `apples`, `stats.sent` or `struct pair.left`; NULL without one.", MERGE_KEY),
        PICOQL_INT_AS("site_id", struct line_user, site,
                      "The site of the memory; NULL for stack, global and other.", PICOQL_NULL_IF(0),
                      MERGE_KEY, .references = "_sites"),
        PICOQL_INT_AS("byte_offset", struct line_user, offset,
                      "Of the first byte that it used, within the line.", MERGE_COPY),
        PICOQL_COMPUTED("reads", PICOQL_INTEGER, user_reads,
                        "Its reads while the line was watched; NULL if it came only before that.", MERGE_SUM),
        PICOQL_INT_AS("writes", struct line_user, accesses[WRITE], "All its writes.", MERGE_SUM),
        PICOQL_INT_AS("place_id", struct line_user, place, NULL, PICOQL_NULL_IF(0), MERGE_COPY,
                      .references = "_places")),
};

static bool is_uncontended(void *context, const void *row) {
    (void)context;
    return !is_contended(&((const struct classified_line *)row)->sharing);
}

DERIVED_ROWS(list_contended, derived_contention, struct line_usage, lines)
COLUMN(contended_kind, struct classified_line, storage_kind(row->sharing.steady.top_writer->storage))
COLUMN(contended_site, struct classified_line, storage_site(row->sharing.steady.top_writer->storage))
COLUMN(contended_name, struct classified_line, name_contended(derived_contention.data, row))
COLUMN(contended_users, struct classified_line, describe_users(derived_contention.data, row))
COLUMN(contended_place, struct classified_line,
       picoql_integer(names.functions.items[row->sharing.steady.top_writer->function].bare_place))

// `findings` reads this, which is therefore there, and empty, when the analysis is off.
static const struct picoql_table contended_lines_table = {
    .name = "_contended_lines",
    .array = list_contended,
    .skip = is_uncontended,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        STORAGE_COLUMNS(contended, "name", MERGE_KEY),
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, contended_place, NULL, MERGE_KEY,
                        .references = "_places"),
        PICOQL_INT_AS("threads", struct classified_line, sharing.steady.threads, NULL, MERGE_COPY),
        PICOQL_INT_AS("writes", struct classified_line, sharing.steady.writes, NULL, MERGE_SHARED_SUM),
        PICOQL_COMPUTED("users", PICOQL_TEXT, contended_users, NULL, MERGE_COPY)),
};

static void add_notices(struct notices *notices) {
    if (SHARED_LINE_COUNT && WATCH->is_narrow)
        notices_add(notices, "cache_line_users_capped",
                    "The threads ran too long for memq to watch all their cache lines. `cache_line_users` "
                    "has every write, but lacks some reads, fields and Places.");
    if (users_may_lack_readers())
        notices_add(
            notices, "cache_line_readers_capped",
            "Of the threads that only read a line while it was not watched, `cache_line_users` lists %llu "
            "for each line. `shared_cache_lines.threads` counts them all.",
            (unsigned long long)users_reader_limit());
}

const struct analysis_tables flow_tables = {
    .tables = (const struct picoql_table *const[]){&flows_table, &thread_flows_table, &shared_lines_table,
                                                   &users_table, &contended_lines_table, NULL},
    .add_notices = add_notices,
    .answer = list_variables,
};
