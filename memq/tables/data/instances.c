// instances(): a table with a row for each live element of a type, and a column for each of its values.
//
//     CREATE VIRTUAL TABLE temp.conns USING instances('struct conn');
#include <sqlite3.h>

#include "memq/recording/heap/address_map.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/data/blocks.h"
#include "memq/tables/data/decode.h"
#include "memq/tables/data/live.h"
#include "memq/tables/data/typed_memory.h"
#include "memq/tables/names/binaries.h"

// A row holds a copy of its first bytes, so that sorting and indexing need not read the program again.
enum { MAX_COLUMNS = 2000, OWN_COLUMNS = 2, MOST_COPIED = 192 };

struct instances {
    struct picoql_table table;
    const struct snapshot *snapshot;
    const struct data_type *type;
    const struct data_value *values;
    ARRAY(struct picoql_column) columns;  // their names are from sqlite3_malloc
};

struct instance {
    uint64_t object_id, object_address;
    uint64_t end;
    struct memory_reader *reader;
    uint64_t copied;
    char copy[MOST_COPIED];
};

struct walk {
    const struct typed_memory *memory;
    struct memory_reader reader;
    const struct data_type *alike, *unlike;  // the latest types that were compared with the table's
    uint32_t slot, global;                   // the next of each
    const struct object *block;              // that `run` is in; NULL for a global
    struct element_run run;
    struct instance row;
};

static bool is_wanted(const struct instances *table, struct walk *walk, const struct data_type *type) {
    if (!type || type == walk->unlike) return false;
    if (type == walk->alike) return true;
    *(data_types_are_alike(type, table->type) ? &walk->alike : &walk->unlike) = type;
    return type == walk->alike;
}

static bool enter_block(struct picoql_scan *scan, struct walk *walk, const struct object *block) {
    const struct instances *table = scan->context;
    if (!block || !is_live_block(block) ||
        !is_wanted(table, walk, walk->memory->sites.items[block->site_id].type) ||
        !typed_block_elements(walk->memory, table->snapshot, scan, block, &walk->run))
        return false;
    walk->block = block;
    walk->row.object_id = block->id;
    walk->row.end = block->end;
    return true;
}

static bool enter_global(struct picoql_scan *scan, struct walk *walk, const struct typed_global *global) {
    if (!global || !is_wanted(scan->context, walk, global->type)) return false;
    const struct object *segment = address_map_find(OBJECT_GLOBAL, global->address);
    walk->block = NULL;
    walk->run = typed_global_elements(global);
    walk->row.object_id = segment ? segment->id : 0;
    walk->row.end = global->address + global->size;
    return true;
}

static bool narrow(struct walk *walk, uint64_t address, uint64_t size) {
    uint64_t offset = address - walk->run.address;
    walk->run = (struct element_run){address, offset % size == 0 && offset / size < walk->run.count};
    return walk->run.count;
}

static bool start_walk(struct picoql_scan *scan, void *state) {
    const struct instances *table = scan->context;
    struct walk *walk = state;
    if (!(walk->memory = typed_memory_get(table->snapshot, scan))) return false;
    if (!memory_reader_init(&walk->reader, table->snapshot)) return picoql_scan_fail(scan, OUT_OF_MEMORY);
    struct picoql_bounds bounds = picoql_scan_bounds(scan, "object_address");
    if (bounds.low != bounds.high) return true;
    walk->slot = walk->global = UINT32_MAX;
    uint64_t address = bounds.low, size = table->type->size;
    for (enum object_kind kind = OBJECT_POOL; kind <= OBJECT_HEAP; kind++)
        if (enter_block(scan, walk, address_map_find(kind, address)) && narrow(walk, address, size))
            return true;
    if (enter_global(scan, walk, ARRAY_FLOOR(&walk->memory->globals, address))) narrow(walk, address, size);
    return true;
}

static bool enter_next(struct picoql_scan *scan, struct walk *walk) {
    for (uint32_t count = SLOT_COUNT; walk->slot < count;)
        if (enter_block(scan, walk, &OBJECTS[walk->slot++])) return true;
    while (walk->global < walk->memory->globals.count)
        if (enter_global(scan, walk, &walk->memory->globals.items[walk->global++])) return true;
    return false;
}

// Where pool blocks are carved from an array of their own type, only they are in use.
static bool is_in_use(const struct instances *table, struct walk *walk, uint64_t address) {
    const struct object *inner =
        !walk->block || walk->block->flags & OBJECT_IS_HOST ? address_map_find(OBJECT_POOL, address) : NULL;
    if (inner && inner != walk->block &&
        is_wanted(table, walk, walk->memory->sites.items[inner->site_id].type))
        return false;
    return !walk->block ||
           typed_element_is_set(&walk->memory->sites.items[walk->block->site_id], walk->block, address);
}

static const void *next_instance(struct picoql_scan *scan, void *state) {
    const struct instances *table = scan->context;
    struct walk *walk = state;
    struct instance *row = &walk->row;
    do {
        while (!walk->run.count)
            if (!enter_next(scan, walk)) return NULL;
        row->object_address = walk->run.address;
        walk->run = (struct element_run){walk->run.address + table->type->size, walk->run.count - 1};
    } while (!is_in_use(table, walk, row->object_address));
    uint64_t size = min_u64(table->type->size, MOST_COPIED);
    const char *bytes = memory_reader_view(&walk->reader, row->object_address, size);
    if (!bytes && !memory_is_readable(table->snapshot)) return picoql_scan_fail(scan, NO_PROGRAM), NULL;
    row->reader = &walk->reader;
    row->copied = bytes ? size : 0;
    if (bytes) memcpy(row->copy, bytes, size);
    return row;
}

static void end_walk(void *state) { memory_reader_deinit(&((struct walk *)state)->reader); }

static struct picoql_value read_value(void *context, const void *untyped_row,
                                      const struct picoql_column *column) {
    const struct instances *table = context;
    const struct instance *row = untyped_row;
    return decode_value(&table->values[column - table->columns.items - OWN_COLUMNS],
                        &(struct datum){row->reader, row->object_address, row->end, row->copy, row->copied});
}

static bool is_taken(const struct instances *table, const char *name) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (!sqlite3_stricmp(table->columns.items[i].name, name)) return true;
    return false;
}

// A base may have a member of the same name, and SQL ignores case.
static bool add_column(struct instances *table, struct picoql_column column) {
    char *name = sqlite3_mprintf("%s", column.name);
    for (int number = 2; name && is_taken(table, name); number++) {
        sqlite3_free(name);
        name = sqlite3_mprintf("%s:%d", column.name, number);
    }
    column.name = name;
    if (name && ARRAY_PUSH(&table->columns, column)) return true;
    sqlite3_free(name);
    return false;
}

static bool add_columns(struct instances *table, size_t count) {
    bool is_added =
        add_column(table,
                   (struct picoql_column)PICOQL_INT(struct instance, object_id, NULL, PICOQL_NULL_IF(0))) &&
        add_column(table, (struct picoql_column)PICOQL_INT(struct instance, object_address, NULL,
                                                           .unique = true, .pushdown = PICOQL_KEY));
    for (const struct data_value *value = table->values; is_added && count--; value++)
        is_added = add_column(table, (struct picoql_column){.name = value->name ? value->name : "value",
                                                            .type = decoded_type(value),
                                                            .compute_column = read_value});
    return is_added && ARRAY_PUSH(&table->columns, (struct picoql_column){0});
}

static void destroy_instances(struct picoql_table *untyped) {
    struct instances *table = (struct instances *)untyped;
    for (size_t i = 0; i < table->columns.count; i++) sqlite3_free((char *)table->columns.items[i].name);
    free(table->columns.items);
    free(table);
}

// Without types for the heap, a table of few rows or none would pass for an answer.
static bool can_be_found(const struct data_type *type, struct picoql_error *error) {
    return elements_are_inferred() || elements_have_type(type) ||
           picoql_fail(
               error, PICOQL_ERROR_UNAVAILABLE,
               "no global is a `%s`, and the heap's types need a run with --collect=variables, or MEMQ_TYPE",
               type->name);
}

static struct picoql_table *make_instances(void *context, const char *name, struct picoql_error *error) {
    if (!memory_is_readable(context)) return picoql_fail(error, PICOQL_ERROR_UNAVAILABLE, NO_PROGRAM), NULL;
    const struct data_type *type = elements_find_type(name, error);
    if (!type || !can_be_found(type, error)) return NULL;
    struct instances *table = calloc(1, sizeof *table);
    if (!table) return picoql_fail(error, PICOQL_ERROR_FAILED, OUT_OF_MEMORY), NULL;
    binaries_lock();
    size_t count = data_values(data_whole(type), &table->values);
    binaries_unlock();
    if (count > MAX_COLUMNS - OWN_COLUMNS || !add_columns(table, count)) {
        if (count > MAX_COLUMNS - OWN_COLUMNS)
            picoql_fail(error, PICOQL_ERROR_LIMIT,
                        "`%s` has %zu fields, and a table holds %d; use value_of() or bytes_at()", name,
                        count, MAX_COLUMNS - OWN_COLUMNS);
        else
            picoql_fail(error, PICOQL_ERROR_FAILED, OUT_OF_MEMORY);
        destroy_instances(&table->table);
        return NULL;
    }
    table->snapshot = context;
    table->type = type;
    table->table = (struct picoql_table){
        .name = "instances",
        .columns = table->columns.items,
        .cursor = {.state_size = sizeof(struct walk),
                   .row_size =
                       offsetof(struct instance, copy) + round_up(min_u64(type->size, MOST_COPIED), 8),
                   .start = start_walk,
                   .next = next_instance,
                   .close = end_walk},
        .typical_rows = 100000,
    };
    return &table->table;
}

const struct picoql_maker live_makers[] = {{"instances", make_instances, destroy_instances}, {0}};
