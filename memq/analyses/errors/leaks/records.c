#include "memq/analyses/errors/leaks/records.h"

#include "memq/options/recorder.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/recording/run/run.h"
#include "memq/tool/heap/leak_suppressions.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/valgrind/error_manager.h"

// A suppressed block's path still tells its kind. As in Memcheck, a block that has been cut into pool blocks
// is left out, and so it is no part of what one of those holds either.
static const char losses_sql[] =
    "WITH hosts AS MATERIALIZED ("
    "  SELECT id FROM ("
    "    SELECT id, address + size > lead(address) OVER (ORDER BY address, size DESC, id) AS is_host"
    "    FROM objects WHERE (SELECT 1 FROM sites WHERE kind = 'pool')"
    "      AND id IN (SELECT object_id FROM _leaks))"
    "  WHERE is_host),"
    "held_hosts AS MATERIALIZED ("
    "  SELECT held_by AS id, sum(retained_bytes) AS bytes"
    "  FROM hosts CROSS JOIN _leaks ON object_id = id GROUP BY 1)"
    "SELECT site_id,"
    "  CASE WHEN kind IS NULL THEN NULL WHEN kind = 'reachable' THEN 3 WHEN root IS NOT NULL THEN 2"
    "    ELSE held_by IS NOT NULL END,"
    "  kind = 'suppressed', sum(size), count(*), sum(max(retained_bytes - size - ifnull(bytes, 0), 0))"
    "FROM _leaks LEFT JOIN held_hosts ON id = object_id WHERE object_id NOT IN hosts GROUP BY 1, 2";

struct loss_row {
    int64_t site, kind, is_suppressed;
    struct loss loss;
};

static VgHashTable *records;

static void set_ignored_heuristics(uint8_t ignored) {
    if (RUN->settings.ignored_heuristics == ignored) return;
    gate_enter();
    RUN->settings.ignored_heuristics = ignored;
    gate_leave();
}

static struct link_reply ask_for_losses(unsigned heuristics) {
    host_become_independent();
    uint8_t usual = RUN->settings.ignored_heuristics;
    set_ignored_heuristics(ALL_LEAK_HEURISTICS & ~heuristics);
    unsigned depth = gate_step_out();
    struct link_reply reply =
        link_ask((struct link_request){.verb = LINK_ROWS, .size = sizeof losses_sql - 1}, losses_sql, -1);
    gate_step_in(depth);
    set_ignored_heuristics(usual);
    return reply;
}

// `compared_depth` is how many calls tell two records apart, or 0 for all that the log shows.
static void add_row(const struct loss_row *row, uint32_t compared_depth) {
    struct memcheck_stack stack = {.id = SITES[row->site].stack, .is_for_log = true};
    ExeContext *where = error_manager_context(stack);
    ExeContext *suppressed_where = leak_suppressions_match(stack.id, row->kind);
    bool is_suppressed = row->is_suppressed || suppressed_where;
    stack.has_interpreted = true;
    ExeContext *shown = error_manager_context(stack);
    stack.limit = compared_depth;
    UWord key = ((UWord)error_manager_context(stack) * LEAK_KINDS + row->kind) * 2 + is_suppressed;
    struct loss_record *record = VG_(HT_lookup)(records, key);
    if (!record) {
        record = VG_(malloc)("memq.leaks", sizeof *record);
        *record = (struct loss_record){{.key = key}, row->kind, row->site,
                                       where,        shown,     .is_suppressed = is_suppressed};
        VG_(HT_add_node)(records, record);
    }
    if (suppressed_where) record->suppressed_where = suppressed_where;
    record->now.bytes += row->loss.bytes;
    record->now.blocks += row->loss.blocks;
    if (row->kind == LEAK_DEFINITE) record->now.indirect_bytes += row->loss.indirect_bytes;
}

static void age_records(void) {
    VG_(HT_ResetIter)(records);
    for (struct loss_record *record; (record = VG_(HT_Next)(records));) {
        record->before = record->now;
        record->now = (struct loss){0};
        record->suppressed_where = NULL;
        if (record->before.blocks) continue;
        VG_(HT_remove_at_Iter)(records);
        VG_(free)(record);
    }
}

static Int compare_records(const void *first, const void *second) {
    const struct loss_record *a = *(struct loss_record *const *)first,
                             *b = *(struct loss_record *const *)second;
    const uint64_t keys[][2] = {
        {a->now.bytes + a->now.indirect_bytes, b->now.bytes + b->now.indirect_bytes},
        {b->kind, a->kind},
        {a->now.blocks, b->now.blocks},
        {a->first_site, b->first_site},
    };
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static struct loss_records sorted_records(void) {
    struct loss_records list = {
        VG_(calloc)("memq.leaks", VG_(HT_count_nodes)(records) + 1, sizeof(struct loss_record *)), 0};
    VG_(HT_ResetIter)(records);
    while ((list.items[list.count] = VG_(HT_Next)(records))) list.count++;
    VG_(ssort)(list.items, list.count, sizeof(struct loss_record *), compare_records);
    return list;
}

struct loss_records records_update(unsigned heuristics) {
    static const uint32_t depth_by_resolution[] = {2, 4, 0};
    struct link_reply reply = ask_for_losses(heuristics);
    const struct loss_row *rows = reply.body;
    const char *problem = !reply.body                         ? "there is no server"
                          : !reply.succeeded                  ? reply.body
                          : reply.value && rows[0].kind == -1 ? "the program's memory cannot be read"
                                                              : NULL;
    if (problem) {
        warn("cannot check for leaks: %s", problem);
        VG_(free)(reply.body);
        return (struct loss_records){0};
    }
    if (!records) records = VG_(HT_construct)("memq.leaks");
    age_records();
    uint32_t depth = depth_by_resolution[recorder_option("leak-resolution").number];
    for (int64_t i = 0; i < reply.value; i++) add_row(&rows[i], depth);
    VG_(free)(reply.body);
    return sorted_records();
}
