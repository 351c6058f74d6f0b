// `traces`, and the table behind `traced_writes`.
//
//     SELECT function, line, old_value, new_value FROM traced_writes;
#include "memq/recording/traces/traces.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/names/stacks.h"
#include "memq/tables/run/notices.h"

static uint32_t trace_count(void) { return RUN->has_traced ? shared_load(TRACING->count) : 0; }

static const char *lacks_traces(void *context, bool saving) {
    (void)context, (void)saving;
    return RUN->has_traced ? NULL : "this table needs --trace-writes, or .trace in the shell";
}

static const char *kind_name(const struct trace *trace) {
    return trace->kind == TRACE_OF_FIELD ? "field" : trace->kind == TRACE_OF_RANGE ? "range" : NULL;
}

ROWS(traces, TRACING->traces, trace_count())
COLUMN(trace_target, struct trace, picoql_text(row->target))
COLUMN(trace_kind, struct trace, picoql_text(kind_name(row)))

const struct picoql_table traces_table = {
    .name = "traces",
    .doc = "One row per target of --trace-writes or .trace.",
    .array = list_traces,
    .unavailable = lacks_traces,
    .typical_rows = 2,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("target", PICOQL_TEXT, trace_target, "As it was given.", MERGE_COPY),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, trace_kind,
                        "range, or field for one in every instance. NULL while it has not been found.",
                        MERGE_COPY),
        PICOQL_INT(struct trace, address, "Of a range.", PICOQL_NULL_IF(0), MERGE_COPY),
        PICOQL_INT(struct trace, size, "In bytes.", PICOQL_NULL_IF(0), MERGE_COPY),
        PICOQL_INT(struct trace, is_on, "0 after .untrace.", MERGE_COPY),
        PICOQL_INT(struct trace, pauses, "1 if each write pauses the program.", MERGE_COPY),
        PICOQL_INT(struct trace, writes, "All writes to it, those that `traced_writes` has dropped too.",
                   MERGE_COPY)),
};

static const void *find_write(void *context, int64_t id) {
    (void)context;
    if (id <= 0 || !TRACING->writes) return NULL;
    const struct traced_write *write = &TRACING->writes[(id - 1) % KEPT_WRITES];
    return write->id == (uint64_t)id && write->pid == RUN->pid ? write : NULL;
}

// `state` is the last id.
static const void *next_write(struct picoql_scan *scan, void *state) {
    (void)scan;
    uint64_t *id = state;
    const void *write = NULL;
    for (*id = max_u64(*id, TRACING->dropped); !write && *id < TRACING->recorded;)
        write = find_write(NULL, ++*id);
    return write;
}

static struct picoql_value integer_of(const struct traced_write *write, bool is_new) {
    return integer_if(has_integer_values(write) && (is_new || write->has_old_value), write->integers[is_new]);
}

static struct picoql_value bytes_of(const struct traced_write *write, bool is_new) {
    if (has_integer_values(write) || !(is_new || write->has_old_value)) return picoql_null();
    return picoql_blob(write->bytes + (is_new ? write->size : 0), write->size);
}

COLUMN(write_target, struct traced_write, picoql_text(TRACING->traces[row->trace].target))
COLUMN(write_place, struct traced_write, stacks_place(row->stack))
COLUMN(old_integer, struct traced_write, integer_of(row, false))
COLUMN(new_integer, struct traced_write, integer_of(row, true))
COLUMN(old_bytes, struct traced_write, bytes_of(row, false))
COLUMN(new_bytes, struct traced_write, bytes_of(row, true))

const struct picoql_table traced_writes_table = {
    .name = "_traced_writes",
    .cursor = {.state_size = sizeof(uint64_t), .next = next_write},
    .unavailable = lacks_traces,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct traced_write, id, "In the order of the writes.", .unique = true, .find = find_write,
                   MERGE_ID),
        PICOQL_INT(struct traced_write, at, "When, in instructions executed, to within a basic block.",
                   MERGE_COPY),
        PICOQL_INT(struct traced_write, thread_id, "The thread.", MERGE_COPY, .references = "threads"),
        PICOQL_INT(struct traced_write, address, "Of the traced bytes. The write may have begun before them.",
                   MERGE_COPY),
        PICOQL_INT(struct traced_write, object_id, "The object that holds them.", PICOQL_NULL_IF(0),
                   MERGE_COPY, .references = "_leaks"),
        PICOQL_COMPUTED("target", PICOQL_TEXT, write_target, "As in `traces`.", MERGE_COPY),
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, write_place, NULL, MERGE_COPY, .references = "_places"),
        PICOQL_INT_AS("stack_id", struct traced_write, stack, "Of the store or system call; see `frames`.",
                      MERGE_COPY, .references = "_stacks"),
        PICOQL_COMPUTED("old_integer", PICOQL_INTEGER, old_integer, NULL, MERGE_COPY),
        PICOQL_COMPUTED("new_integer", PICOQL_INTEGER, new_integer, NULL, MERGE_COPY),
        PICOQL_COMPUTED("old_bytes", PICOQL_BLOB, old_bytes, NULL, MERGE_COPY),
        PICOQL_COMPUTED("new_bytes", PICOQL_BLOB, new_bytes, NULL, MERGE_COPY)),
};

void notices_add_about_traces(struct notices *notices) {
    for (uint32_t id = 0; id < trace_count(); id++) {
        const struct trace *trace = &TRACING->traces[id];
        if (trace->kind <= TRACE_REFUSED && *trace->problem)
            notices_add(notices, "trace_missed", "%s was not traced: %s.", trace->target, trace->problem);
        if (trace->kind == TRACE_OF_FIELD && !analyses_know_site_types())
            notices_add(notices, "trace_incomplete",
                        "%s is traced only in globals and in objects with a MEMQ_TYPE. For the others, add "
                        "--collect=variables.",
                        trace->target);
    }
    if (RUN->notices & NOTICE_TRACE_UNANSWERED)
        notices_add(notices, "trace_incomplete", "Traced writes may be missing: the server did not answer.");
    if (trace_count() && TRACING->dropped)
        notices_add(notices, "traced_writes_capped", "`traced_writes` lacks the first %llu of %llu writes.",
                    (unsigned long long)TRACING->dropped, (unsigned long long)TRACING->recorded);
}
