// The tables of --collect=flow. sql/schema/flow.sql names and sums the flows.
//
//     SELECT name, site_id, threads, writes FROM shared_cache_lines WHERE false_sharing;
#include "memq/analyses/tables.h"

#include "memq/analyses/flow/verdicts.h"
#include "memq/tables/binaries.h"
#include "memq/tables/columns.h"
#include "memq/tables/names.h"

DEFINE_IS_OFF(flow)

// See on_module in recorder.c.
static void *list_variables(const struct link_request *request, size_t *size) {
    struct binary *binary = binaries_of(request->offset);
    size_t count = binary ? binary_global_count(binary) : 0;
    struct span *spans = calloc(count + 1, sizeof *spans);
    for (size_t i = 0; spans && i < count; i++)
        binary_global_bounds(binary, i, &spans[i].start, &spans[i].end);
    *size = (count + 1) * sizeof *spans;
    return spans;
}

// NULL if the carrier is no variable.
static const struct flow_global *variable_of(uint32_t carrier) {
    const struct flow_global *global =
        is_global_carrier(carrier) ? &FLOW_GLOBALS[carrier - FIRST_GLOBAL_CARRIER] : NULL;
    return global && global->module ? global : NULL;
}

static struct picoql_value carrier_name(uint32_t carrier) {
    const struct flow_global *variable = variable_of(carrier);
    struct binary *binary = variable ? binaries_of(variable->module) : NULL;
    if (!binary) return picoql_null();
    struct binary_global global;
    binaries_lock();
    bool is_named = binary_global_at(binary, variable->start - MODULES[variable->module].bias, &global);
    binaries_unlock();
    return is_named ? picoql_text(global.name) : picoql_null();
}

static struct picoql_value carrier_kind(uint32_t carrier) {
    return picoql_text(object_kind_name(is_global_carrier(carrier) ? OBJECT_GLOBAL : origin_kind(carrier)));
}

#define CARRIER_FUNCTIONS(prefix, type, carrier)                                                             \
    COLUMN(prefix##_kind, type, carrier_kind(carrier))                                                       \
    COLUMN(prefix##_site, type, integer_if((carrier) < FIRST_GLOBAL_CARRIER, carrier))                       \
    COLUMN(prefix##_name, type, carrier_name(carrier))
#define CARRIER_COLUMNS(prefix, name)                                                                        \
    PICOQL_COMPUTED("object_kind", PICOQL_TEXT, prefix##_kind, "pool, heap, stack, global, mmap or other."), \
        PICOQL_COMPUTED("site_id", PICOQL_INTEGER, prefix##_site,                                            \
                        "The site of the memory; NULL for stack, global and other."),                        \
        PICOQL_COMPUTED(name, PICOQL_TEXT, prefix##_name,                                                    \
                        "The global variable; NULL where no symbol names the bytes.")

ROWS_AFTER_FIRST(flows, FLOWS, FLOW_COUNT)
CARRIER_FUNCTIONS(flow, struct flow, row->carrier)
COLUMN(flow_variable_address, struct flow,
       variable_of(row->carrier) ? picoql_integer(variable_of(row->carrier)->start) : picoql_null())

static const struct picoql_table flows_table = {
    .name = "_flows",
    .array = list_flows,
    .unavailable = flow_is_off,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("producer_function_id", struct flow, producer,
                      "The function that last wrote the bytes; NULL if none has since they were allocated or "
                      "mapped.",
                      PICOQL_NULL_IF(0)),
        PICOQL_INT_AS("consumer_function_id", struct flow, consumer, "The function that read them."),
        CARRIER_COLUMNS(flow, "variable"),
        PICOQL_COMPUTED("address", PICOQL_INTEGER, flow_variable_address, "Of the variable."),
        PICOQL_INT(struct flow, bytes, "All bytes read, re-reads included."),
        PICOQL_INT(struct flow, addresses,
                   "Distinct addresses among them; when merged, the sum over processes."),
        PICOQL_INT(struct flow, fresh_bytes,
                   "Bytes that this consumer read for the first time since their write.")),
};

ROWS_AFTER_FIRST(thread_flows, THREAD_FLOWS, THREAD_FLOW_COUNT)

static const struct picoql_table thread_flows_table = {
    .name = "thread_flows",
    .doc = "One row per thread that wrote bytes and thread that read them, which may be the same. Needs "
           "--collect=flow.",
    .array = list_thread_flows,
    .unavailable = flow_is_off,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("producer_thread_id", struct thread_flow, producer,
                      "The thread that last wrote the bytes; NULL if none has.", PICOQL_NULL_IF(0)),
        PICOQL_INT_AS("consumer_thread_id", struct thread_flow, consumer, "The thread that read them."),
        PICOQL_INT(struct thread_flow, bytes, "All bytes read, re-reads included.")),
};

struct verdicts {
    ARRAY(struct verdict) lines;  // as SHARED_LINES
};

static bool build_verdicts(void *data, struct picoql_scan *scan) {
    (void)scan;
    struct verdicts *verdicts = data;
    if (!ARRAY_EXTEND(&verdicts->lines, max_u64(SHARED_LINE_COUNT, 1))) return false;
    for (uint32_t id = 1; id < SHARER_COUNT; id++)
        verdict_add(&verdicts->lines.items[SHARERS[id].shared], sharer_use(&SHARERS[id]));
    return true;
}

static void release_verdicts(void *data) { free(((struct verdicts *)data)->lines.items); }

static struct derived derived_verdicts = DERIVED(struct verdicts, build_verdicts, release_verdicts);
DERIVED_ROWS(list_lines, derived_verdicts, struct verdicts, lines)

static const struct verdict *all_verdicts(void) {
    return ((const struct verdicts *)derived_verdicts.data)->lines.items;
}

static bool is_unshared(void *context, const void *row) {
    (void)context;
    return !is_shared(&((const struct verdict *)row)->whole);
}

CARRIER_FUNCTIONS(line, struct verdict, row->whole.leader->carrier)
COLUMN(line_address, struct verdict, picoql_integer(SHARED_LINES[row - all_verdicts()].address))
COLUMN(line_is_false, struct verdict, picoql_integer(is_falsely_shared(&row->whole)))
COLUMN(line_is_contended, struct verdict, picoql_integer(is_contended(row)))

static const struct picoql_table shared_lines_table = {
    .name = "shared_cache_lines",
    .doc = "One row per 64-byte line that one thread wrote and another used. It is named after what its most "
           "frequent writer used. Needs --collect=flow.",
    .array = list_lines,
    .skip = is_unshared,
    .unavailable = flow_is_off,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("address", PICOQL_INTEGER, line_address, "Of its first byte."),
        CARRIER_COLUMNS(line, "name"),
        PICOQL_INT_AS("threads", struct verdict, whole.threads, "All threads that touched it."),
        PICOQL_INT_AS("writes", struct verdict, whole.writes, "All writes to it."),
        PICOQL_COMPUTED("false_sharing", PICOQL_INTEGER, line_is_false,
                        "1 if no byte that one thread wrote was used by another."),
        PICOQL_COMPUTED("contended", PICOQL_INTEGER, line_is_contended,
                        "1 if threads keep busy on separate bytes of it, whoever set them up or sums them.")),
};

static bool is_uncontended(void *context, const void *row) {
    (void)context;
    return !is_contended(row);
}

CARRIER_FUNCTIONS(contended, struct verdict, row->steady.leader->carrier)
COLUMN(contended_place, struct verdict,
       picoql_integer(names.functions.items[row->steady.leader->function].bare_place))

// `findings` reads this, which is therefore there, and empty, when the analysis is off.
static const struct picoql_table contended_lines_table = {
    .name = "_contended_lines",
    .array = list_lines,
    .skip = is_uncontended,
    .columns = PICOQL_COLUMNS(CARRIER_COLUMNS(contended, "name"),
                              PICOQL_COMPUTED("place_id", PICOQL_INTEGER, contended_place, NULL),
                              PICOQL_INT_AS("threads", struct verdict, steady.threads, NULL),
                              PICOQL_INT_AS("writes", struct verdict, steady.writes, NULL)),
};

const struct analysis_tables flow_tables = {
    .tables = (const struct picoql_table *const[]){&flows_table, &thread_flows_table, &shared_lines_table,
                                                   &contended_lines_table, NULL},
    .answer = list_variables,
};
