// `leaks` and `pointers`: what the program can still reach, and through what.
//
//     SELECT function, line, sum(retained_bytes) FROM leaks WHERE kind = 'definite' GROUP BY 1, 2;
#include "memq/tables/leaks/leaks.h"

#include "memq/tables/base/columns.h"
#include "memq/tables/leaks/leak_scan.h"
#include "memq/tables/names/stacks.h"

// Columns are read only once the rows have been listed, so the scan is there.
#define SCAN (leak_scan_get(snapshot, NULL))

struct leak_rows {
    ARRAY(struct keyed) by_id;  // with their entry in the scan's `slots`
};

static bool sort_by_id(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct leak_rows *rows = data;
    const struct leak_scan *leaks = leak_scan_get(snapshot, scan);
    if (!leaks || !ARRAY_RESERVE(&rows->by_id, leaks->block_count)) return false;
    for (uint32_t i = 0; i < leaks->block_count; i++)
        rows->by_id.items[rows->by_id.count++] =
            (struct keyed){leak_scan_object(leaks, i)->id, &leaks->slots[i]};
    return sort_keyed(rows->by_id.items, rows->by_id.count);
}

static struct derived derived_rows = DERIVED(struct leak_rows, sort_by_id, free_first_member);
DERIVED_ROWS(list_leaks, derived_rows, struct leak_rows, by_id)

static struct picoql_value kind_of(const struct leak_scan *leaks, uint32_t block) {
    static const char *const kinds[] = {LEAK_KIND_NAMES};
    enum reach_kind kind = leaks->result.verdicts[block].kind;
    if (kind == REACH_REACHABLE) return picoql_text(kinds[kind]);
    const struct site *site = &SITES[leak_scan_object(leaks, block)->site_id];
    const struct stack_summary *summary = stacks_summary(site->stack);
    if (!summary) return out_of_memory();
    return picoql_text(site->suppressed_leaks & 1 << kind || summary->is_meant_to_leak ? "suppressed"
                                                                                       : kinds[kind]);
}

static struct picoql_value holder_of(const struct leak_scan *leaks, uint32_t block) {
    uint32_t holder = leaks->result.verdicts[block].held_by;
    return holder == REACH_NONE ? picoql_null() : picoql_integer(leak_scan_object(leaks, holder)->id);
}

static struct picoql_value root_of(const struct leak_scan *leaks, uint32_t block) {
    uint32_t number = leaks->root_name_of.items[block];
    return picoql_text(number ? leaks->root_names.items[number - 1] : NULL);
}

static struct picoql_value retained_by(const struct leak_scan *leaks, uint32_t block) {
    return picoql_integer(leaks->result.verdicts[block].retained_bytes);
}

struct leak leaks_describe(const struct snapshot *snapshot, uint32_t block) {
    const struct leak_scan *leaks = SCAN;
    if (!leaks->result.verdicts) return (struct leak){0};
    return (struct leak){kind_of(leaks, block), holder_of(leaks, block), root_of(leaks, block),
                         retained_by(leaks, block)};
}

static struct picoql_value if_scanned(const struct leak_scan *leaks, const struct keyed *row,
                                      struct picoql_value (*read)(const struct leak_scan *, uint32_t)) {
    return leaks->result.verdicts ? read(leaks, (const uint32_t *)row->value - leaks->slots) : picoql_null();
}

static const struct object *object_of(const struct keyed *row) {
    return &OBJECTS[*(const uint32_t *)row->value];
}

COLUMN(leak_site, struct keyed, picoql_integer(object_of(row)->site_id))
COLUMN(leak_size, struct keyed, picoql_integer(object_of(row)->size))
COLUMN(leak_kind, struct keyed, if_scanned(SCAN, row, kind_of))
COLUMN(leak_holder, struct keyed, if_scanned(SCAN, row, holder_of))
COLUMN(leak_root, struct keyed, if_scanned(SCAN, row, root_of))
COLUMN(leak_retained, struct keyed, if_scanned(SCAN, row, retained_by))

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
COLUMN(pointer_from, struct reach_pointer, picoql_integer(leak_scan_object(SCAN, row->from)->id))
COLUMN(pointer_to, struct reach_pointer, picoql_integer(leak_scan_object(SCAN, row->to)->id))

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
