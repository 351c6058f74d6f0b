// The table behind `errors`.
//
//     SELECT kind, count, function, line FROM errors;
#include "memq/tables/base/analyses.h"

#include "memq/analyses/errors/state.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/names/stacks.h"

DEFINE_IS_OFF(errors)

static bool list_errors(struct picoql_scan *scan, struct picoql_array *rows) {
    (void)scan;
    *rows = PICOQL_ARRAY(ERRORS->rows, ERRORS->row_count);
    return true;
}

COLUMN(error_id, struct error_row, picoql_integer(row - ERRORS->rows + 1))
COLUMN(error_kind, struct error_row, picoql_text(error_kind_name(row->kind)))
COLUMN(error_place, struct error_row, stacks_place(row->stack))
COLUMN(error_free_place, struct error_row,
       row->block.free_stack ? stacks_place(row->block.free_stack) : picoql_null())
COLUMN(error_offset, struct error_row, integer_if(row->block.id, row->address - row->block.address))
COLUMN(error_object_size, struct error_row, integer_if(row->block.id, row->block.size))
COLUMN(error_address, struct error_row, integer_if(row->has_address, row->address))

static const char *const origin_kinds[] = {NULL, "heap", "pool", "stack", "client"};

static bool is_in_block(const struct error_origin *origin) {
    return origin->kind == ORIGIN_HEAP || origin->kind == ORIGIN_POOL;
}

static struct member origin_member(const struct error_row *row) {
    const struct error_origin *origin = &row->origin;
    if (origin->has_offset && origin->kind == ORIGIN_STACK)
        return analyses_local_at(origin->owner, origin->offset, row->stack);
    if (origin->has_offset && is_in_block(origin) && origin->offset >= 0)
        return analyses_member_at(origin->owner, 0, origin->offset);
    return (struct member){0};
}

// A function may begin with code that was inlined into it, but the frame is its own.
static struct picoql_value place_of_origin(const struct error_origin *origin) {
    if (!origin->stack) return picoql_null();
    if (origin->kind != ORIGIN_STACK) return stacks_place(origin->stack);
    struct frame_span entry = names.locations.items[STACKS[origin->stack].locations[0]];
    return picoql_integer(names.frames.items[entry.first + entry.count - 1].place);
}

static struct picoql_value field_of(struct member member) {
    return member.field_length ? picoql_text_n(member.field, member.field_length) : picoql_null();
}

COLUMN(origin_site, struct error_row, integer_if(is_in_block(&row->origin), row->origin.owner))
COLUMN(origin_offset, struct error_row,
       integer_if(is_in_block(&row->origin) && row->origin.has_offset, row->origin.offset))
COLUMN(origin_owner, struct error_row, picoql_text(origin_member(row).owner))
COLUMN(origin_field, struct error_row, field_of(origin_member(row)))
COLUMN(origin_kind, struct error_row, picoql_text(origin_kinds[row->origin.kind]))
COLUMN(origin_place, struct error_row, place_of_origin(&row->origin))

static const struct picoql_table errors_table = {
    .name = "_errors",
    .array = list_errors,
    .unavailable = errors_is_off,
    .typical_rows = 10,
    .merge = ROWS_MATCHED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, error_id, "In order of first occurrence.", .unique = true,
                        MERGE_ID),
        PICOQL_COMPUTED(
            "kind", PICOQL_TEXT, error_kind,
            "invalid_read, invalid_write, use_after_free, invalid_free, double_free, mismatched_free, "
            "undefined_branch, undefined_address, undefined_syscall, overlap, fishy_size or client_check.",
            MERGE_KEY),
        PICOQL_INT(struct error_row, count, "How often it happened.", MERGE_SUM),
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, error_place, NULL, MERGE_LABEL, .references = "_places"),
        PICOQL_COMPUTED("free_place_id", PICOQL_INTEGER, error_free_place, NULL, MERGE_LABEL,
                        .references = "_places"),
        PICOQL_INT_AS("stack_id", struct error_row, stack, "Where it happened; see `frames`.", MERGE_KEY,
                      .references = "_stacks"),
        PICOQL_INT(struct error_row, at, "When it first happened, to within a basic block.", MERGE_FIRST),
        PICOQL_COMPUTED(
            "address", PICOQL_INTEGER, error_address,
            "What was accessed or freed; of a system call's or string function's input, the first "
            "bad byte. NULL for a value in a register.",
            MERGE_FIRST),
        PICOQL_INT(
            struct error_row, size,
            "The access's width, the bad bytes from `address` on, or the size that was asked for; else NULL.",
            PICOQL_NULL_IF(0), MERGE_FIRST),
        PICOQL_STRING(struct error_row, parameter,
                      "The system call's or allocator's parameter, as write(buf); for an overlap, the "
                      "function; else NULL.",
                      MERGE_KEY),
        PICOQL_INT(struct error_row, thread_id, "The thread.", MERGE_FIRST, .references = "threads"),
        PICOQL_INT_AS("object_id", struct error_row, block.id,
                      "The block that holds `address`, or the nearest within 4 KiB.", PICOQL_NULL_IF(0),
                      MERGE_FIRST, .references = "_leaks"),
        PICOQL_COMPUTED("object_size", PICOQL_INTEGER, error_object_size, "That block's size.", MERGE_FIRST),
        PICOQL_COMPUTED("byte_offset", PICOQL_INTEGER, error_offset,
                        "Of `address` from that block's start; negative before it.", MERGE_FIRST),
        PICOQL_INT_AS("site_id", struct error_row, block.site, "Where that block was allocated.",
                      PICOQL_NULL_IF(0), MERGE_FIRST, .references = "_sites"),
        PICOQL_INT_AS("free_stack_id", struct error_row, block.free_stack,
                      "Where it had been freed; NULL if it was live.", PICOQL_NULL_IF(0), MERGE_LABEL,
                      .references = "_stacks"),
        PICOQL_COMPUTED("origin_kind", PICOQL_TEXT, origin_kind,
                        "Where the undefined bits were born: heap, pool, stack or client; else NULL.",
                        MERGE_FIRST),
        PICOQL_COMPUTED("origin_place_id", PICOQL_INTEGER, origin_place, NULL, MERGE_FIRST,
                        .references = "_places"),
        PICOQL_INT_AS("origin_stack_id", struct error_row, origin.stack,
                      "Of that allocation or request; for stack, only the function whose frame it was.",
                      PICOQL_NULL_IF(0), MERGE_FIRST, .references = "_stacks"),
        PICOQL_COMPUTED("origin_site_id", PICOQL_INTEGER, origin_site,
                        "For heap and pool, the site of the block that they were born in.", MERGE_FIRST,
                        .references = "_sites"),
        PICOQL_COMPUTED("origin_offset", PICOQL_INTEGER, origin_offset,
                        "Where in that block the first undefined byte was born.", MERGE_FIRST),
        PICOQL_COMPUTED("origin_owner", PICOQL_TEXT, origin_owner, NULL, MERGE_FIRST),
        PICOQL_COMPUTED("origin_field", PICOQL_TEXT, origin_field, NULL, MERGE_FIRST)),
};

static void add_notices(struct notices *notices) {
    for (enum error_kind kind = 0; kind < ERROR_KINDS; kind++)
        if (ERRORS->dropped[kind])
            notices_add(notices, "errors_capped",
                        "`errors` has only the first %d stacks of %s; occurrences elsewhere: %llu.",
                        MAX_ROWS_PER_KIND, error_kind_name(kind), (unsigned long long)ERRORS->dropped[kind]);
    if (ERRORS->reallocs_in_place)
        notices_add(
            notices, "reallocs_in_place",
            "To avoid quadratic time, %llu reallocs left their block in place. A pointer kept across one "
            "shows only once the block has moved; --realloc-always-moves=yes checks them all.",
            (unsigned long long)ERRORS->reallocs_in_place);
    if (ERRORS->suppressed)
        notices_add(notices, "errors_suppressed", "Errors that suppressions keep out of `errors`: %llu.",
                    (unsigned long long)ERRORS->suppressed);
}

const struct analysis_tables errors_tables = {
    .tables = (const struct picoql_table *const[]){&errors_table, NULL},
    .add_notices = add_notices,
};
