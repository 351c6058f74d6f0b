// `leaks` and `pointers`: what the program can still reach, and through what.
//
//     SELECT function, line, sum(retained_bytes) FROM leaks WHERE kind = 'definite' GROUP BY 1, 2;
#include "memq/tables/base/columns.h"
#include "memq/tables/leaks/leak_scan.h"
#include "memq/tables/names/stacks.h"

// Columns are read only once the rows have been listed, so the scan is there.
#define SCAN (leak_scan_get(snapshot, NULL))

static bool list_leaks(struct picoql_scan *scan, struct picoql_array *rows) {
    const struct leak_scan *leaks = leak_scan_get(scan->context, scan);
    if (leaks) *rows = PICOQL_ARRAY(leaks->by_id.items, leaks->by_id.count);
    return leaks;
}

static size_t block_of(const struct snapshot *snapshot, const struct keyed *row) {
    return (const struct keyed *)row->value - SCAN->blocks.items;
}

static const struct object *object_at(const struct snapshot *snapshot, size_t block) {
    return SCAN->blocks.items[block].value;
}

#define FROM_VERDICT(row, value)                                                                             \
    __extension__({                                                                                          \
        const struct reach_verdict *verdict = SCAN->result.verdicts;                                         \
        if (verdict) verdict += block_of(snapshot, row);                                                     \
        verdict ? (value) : picoql_null();                                                                   \
    })

static struct picoql_value kind_name(const struct snapshot *snapshot, size_t block, enum reach_kind kind) {
    static const char *const kinds[] = {LEAK_KIND_NAMES};
    if (kind == REACH_REACHABLE) return picoql_text(kinds[kind]);
    const struct site *site = &SITES[object_at(snapshot, block)->site_id];
    const struct stack_summary *summary = stacks_summary(site->stack);
    if (!summary) return out_of_memory();
    return picoql_text(site->suppressed_leaks & 1 << kind || summary->is_meant_to_leak ? "suppressed"
                                                                                       : kinds[kind]);
}

static const char *root_name(const struct snapshot *snapshot, size_t block) {
    uint32_t number = SCAN->root_name_of.items[block];
    return number ? SCAN->root_names.items[number - 1] : NULL;
}

COLUMN(leak_site, struct keyed, picoql_integer(object_at(snapshot, block_of(snapshot, row))->site_id))
COLUMN(leak_size, struct keyed, picoql_integer(object_at(snapshot, block_of(snapshot, row))->size))
COLUMN(leak_kind, struct keyed,
       FROM_VERDICT(row, kind_name(snapshot, block_of(snapshot, row), verdict->kind)))
COLUMN(leak_holder, struct keyed,
       FROM_VERDICT(row, verdict->held_by == REACH_NONE
                             ? picoql_null()
                             : picoql_integer(object_at(snapshot, verdict->held_by)->id)))
COLUMN(leak_root, struct keyed, FROM_VERDICT(row, picoql_text(root_name(snapshot, block_of(snapshot, row)))))
COLUMN(leak_retained, struct keyed, FROM_VERDICT(row, picoql_integer(verdict->retained_bytes)))

const struct picoql_table leaks_table = {
    .name = "_leaks",
    .array = list_leaks,
    .needs_full_hold = true,
    .typical_rows = 100000,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("object_id", struct keyed, key, "The live heap or pool block.", .unique = true,
                      .pushdown = PICOQL_SORTED, MERGE_ID),
        PICOQL_COMPUTED("site_id", PICOQL_INTEGER, leak_site, "Where it was allocated.", MERGE_COPY,
                        .references = "_sites"),
        PICOQL_COMPUTED("size", PICOQL_INTEGER, leak_size, "Its size.", MERGE_COPY),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, leak_kind,
                        "definite, indirect, possible or reachable, as in Memcheck; suppressed if it is lost "
                        "and a Memcheck:Leak entry matches it; NULL after a kill or an exec.",
                        MERGE_COPY),
        PICOQL_COMPUTED("held_by", PICOQL_INTEGER, leak_holder,
                        "The next block on a shortest path to a global, else to another root, else to the "
                        "definite leak that holds it.",
                        MERGE_COPY, .references = "_leaks"),
        PICOQL_COMPUTED("root", PICOQL_TEXT, leak_root,
                        "Where that path begins: a global's name, a thread's stack, variables or register, "
                        "or a mapping.",
                        MERGE_COPY),
        PICOQL_COMPUTED("retained_bytes", PICOQL_INTEGER, leak_retained,
                        "Its size plus that of the blocks which only it keeps.", MERGE_COPY)),
};

static bool list_pointers(struct picoql_scan *scan, struct picoql_array *rows) {
    const struct leak_scan *leaks = leak_scan_get(scan->context, scan);
    if (leaks) *rows = PICOQL_ARRAY(leaks->result.pointers, leaks->result.pointer_count);
    return leaks;
}

static const char *pointers_unavailable(void *context, bool saving) {
    const struct snapshot *snapshot = context;
    if (!saving) return NULL;
    if (!(RUN->settings.saved_extras & SAVE_POINTERS))
        return "a profile has `pointers` only with --save=pointers";
    return snapshot->state == RUN_KILLED || snapshot->state == RUN_EXEC
               ? "`pointers` cannot be read after a kill or an exec"
               : NULL;
}

ROW_TEST(is_nesting, struct reach_pointer, row->byte_offset == REACH_NESTED)
COLUMN(pointer_from, struct reach_pointer, picoql_integer(object_at(snapshot, row->from)->id))
COLUMN(pointer_to, struct reach_pointer, picoql_integer(object_at(snapshot, row->to)->id))

const struct picoql_table pointers_table = {
    .name = "pointers",
    .doc = "One row per pointer from a live heap or pool block into another. Live, or saved with "
           "--save=pointers.",
    .array = list_pointers,
    .skip = is_nesting,
    .unavailable = pointers_unavailable,
    .needs_full_hold = true,
    .typical_rows = 200000,
    .merge = ROWS_OF_OBJECTS,
    .columns = PICOQL_COLUMNS(PICOQL_COMPUTED("from_id", PICOQL_INTEGER, pointer_from,
                                              "The block that holds the pointer.", .indexed = true),
                              PICOQL_INT(struct reach_pointer, byte_offset, "Where in that block."),
                              PICOQL_COMPUTED("to_id", PICOQL_INTEGER, pointer_to,
                                              "The block that it points into.", .indexed = true)),
};
