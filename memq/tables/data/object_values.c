// Two private tables of a running program: the values in one object, for its page in the browser, and the
// types that have instances, for the shell's completion. Neither is ever saved.
#include "memq/common/sql_functions.h"
#include "memq/recording/heap/address_map.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/data/blocks.h"
#include "memq/tables/data/decode.h"
#include "memq/tables/data/typed_memory.h"
#include "memq/tables/heap/object_rows.h"
#include "memq/tables/names/binaries.h"

enum { MOST_ELEMENTS = 100, MOST_SHOWN_BYTES = 256 };

static const char *is_live_only(void *context, bool saving) {
    (void)context;
    return saving ? "the values of fields" NEEDS_PROGRAM : NULL;
}

struct value_row {
    uint64_t object_id, element, position;
    const struct data_value *value;
    struct datum datum;
};

struct value_walk {
    const struct object *block;
    const struct site_elements *elements;
    struct element_run run;
    const struct data_value *values;
    size_t count, next;
    struct memory_reader reader;
    struct value_row row;
};

static bool start_values(struct picoql_scan *scan, void *state) {
    struct value_walk *walk = state;
    struct picoql_bounds ids = picoql_scan_bounds(scan, "object_id");
    if (ids.low != ids.high) return true;
    struct object_search search = {0};
    const struct typed_memory *memory = typed_memory_get(scan->context, scan);
    if (!memory || !object_search_id(&search, scan, ids.low)) return false;
    const void *source = object_search_next(&search);
    walk->block = source ? live_object(source) : NULL;
    if (!walk->block || !is_live_block(walk->block)) return true;
    walk->elements = &memory->sites.items[walk->block->site_id];
    if (!walk->elements->type) return true;
    binaries_lock();
    walk->count = data_values(data_whole(walk->elements->type), &walk->values);
    binaries_unlock();
    return typed_block_elements(memory, scan->context, scan, walk->block, &walk->run) &&
           memory_reader_init(&walk->reader, scan->context);
}

static const void *next_value(struct picoql_scan *scan, void *state) {
    (void)scan;
    struct value_walk *walk = state;
    while (walk->next < min_u64(walk->run.count, MOST_ELEMENTS) * walk->count) {
        size_t position = walk->next++, element = position / walk->count;
        uint64_t address = walk->run.address + element * walk->elements->type->size;
        walk->row =
            (struct value_row){walk->block->id,
                               element,
                               position,
                               &walk->values[position % walk->count],
                               {.reader = &walk->reader, .address = address, .end = walk->block->end}};
        if (typed_element_is_set(walk->elements, walk->block, address) &&
            value_is_present(walk->row.value, &walk->row.datum))
            return &walk->row;
    }
    return NULL;
}

static void end_values(void *state) { memory_reader_deinit(&((struct value_walk *)state)->reader); }

static struct picoql_value shown_value(const struct value_row *row) {
    struct picoql_value value = decode_value(row->value, &row->datum);
    if (value.type == PICOQL_TEXT || value.type == PICOQL_BLOB)
        value.size = min_u64(value.size, MOST_SHOWN_BYTES);
    return value;
}

static uint64_t pointer_in(const struct value_row *row) {
    return row->value->kind == VALUE_POINTER ? decode_value(row->value, &row->datum).integer : 0;
}

static struct picoql_value target_of(const struct value_row *row) {
    const struct object *target = pointer_in(row) ? address_map_innermost(pointer_in(row)) : NULL;
    return target ? picoql_integer(target->id) : picoql_null();
}

COLUMN(value_field, struct value_row, picoql_text(row->value->name))
COLUMN(value_type, struct value_row, picoql_text(row->value->type))
COLUMN(value_shown, struct value_row, shown_value(row))
COLUMN(value_is_pointer, struct value_row, picoql_integer(row->value->kind == VALUE_POINTER))
COLUMN(value_target, struct value_row, target_of(row))

const struct picoql_table object_values_table = {
    .name = "_object_values",
    .cursor = {sizeof(struct value_walk), sizeof(struct value_row), start_values, next_value, end_values},
    .unavailable = is_live_only,
    .typical_rows = 1000000,
    .merge = ROWS_OF_OBJECTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct value_row, object_id, "The table is empty unless a query gives this.",
                   .pushdown = PICOQL_KEY),
        PICOQL_INT(struct value_row, position, NULL), PICOQL_INT(struct value_row, element, NULL),
        PICOQL_COMPUTED("field", PICOQL_TEXT, value_field, NULL),
        PICOQL_COMPUTED("type", PICOQL_TEXT, value_type, NULL),
        PICOQL_COMPUTED("value", PICOQL_BLOB, value_shown, "Of any type. Long text is cut."),
        PICOQL_COMPUTED("is_pointer", PICOQL_INTEGER, value_is_pointer, NULL),
        PICOQL_COMPUTED("target_id", PICOQL_INTEGER, value_target, "The live object that it points into.")),
};

struct type_walk {
    const struct typed_memory *memory;
    size_t next;
};

static bool start_types(struct picoql_scan *scan, void *state) {
    return (((struct type_walk *)state)->memory = typed_memory_get(scan->context, scan));
}

static const void *next_type(struct picoql_scan *scan, void *state) {
    (void)scan;
    struct type_walk *walk = state;
    const struct data_type *type = NULL;
    for (size_t sites = walk->memory->sites.count; !type && walk->next < sites + walk->memory->globals.count;
         walk->next++)
        type = walk->next < sites ? walk->memory->sites.items[walk->next].type
                                  : walk->memory->globals.items[walk->next - sites].type;
    return type;
}

const struct picoql_table instance_types_table = {
    .name = "_instance_types",
    .cursor = {.state_size = sizeof(struct type_walk), .start = start_types, .next = next_type},
    .unavailable = is_live_only,
    .merge = ROWS_OF_OBJECTS,
    .columns =
        PICOQL_COLUMNS(PICOQL_STRING(struct data_type, name, "Once for each site and global of the type.")),
};
