// The tables of --collect=variables.
//
//     SELECT field, reads, writes FROM fields WHERE type = 'struct node' ORDER BY byte_offset;
#include "memq/symbols/types/data.h"
#include "memq/tables/base/analyses.h"

#include <sqlite3.h>

#include "memq/analyses/variables/members.h"
#include "memq/analyses/variables/usage.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/base/keys.h"
#include "memq/tables/data/elements.h"
#include "memq/tables/names/binaries.h"

DEFINE_IS_OFF(variables)
DERIVED_ROWS(list_variables, derived_usage, struct usage, variables)
DERIVED_ROWS(list_variable_accesses, derived_usage, struct usage, accesses.variables)
DERIVED_ROWS(list_inlined_variables, derived_usage, struct usage, inlined.variables)
DERIVED_ROWS(list_types, derived_usage, struct usage, types)
DERIVED_ROWS(list_fields, derived_usage, struct usage, fields)
DERIVED_ROWS(list_field_accesses, derived_usage, struct usage, accesses.fields)
DERIVED_ROWS(list_inlined_fields, derived_usage, struct usage, inlined.fields)

static const char *const kind_names[] = {"global", "tls", "local", "parameter"};

COLUMN(variable_kind, struct variable_row, picoql_text(kind_names[row->source.kind]))
COLUMN(variable_module, struct variable_row, picoql_text(MODULES[row->module].path))
COLUMN(variable_address, struct variable_row,
       integer_if(row->source.kind == VARIABLE_GLOBAL, row->source.address + MODULES[row->module].bias))

static const struct picoql_table variable_table = {
    .name = "variables",
    .doc = "One row per global, static and thread-local variable, touched or not, and per local or parameter "
           "that "
           "a function which ran keeps on the stack. Needs --collect=variables.",
    .array = list_variables,
    .unavailable = variables_is_off,
    .merge = ROWS_MATCHED_ANEW,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct variable_row, id, "The variable's id in this profile.", .unique = true,
                   .pushdown = PICOQL_SORTED, MERGE_ID),
        PICOQL_STRING_AS("name", struct variable_row, source.name, "Its name.", MERGE_KEY),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, variable_kind,
                        "global (a function's static too), tls, local or parameter.", MERGE_KEY),
        PICOQL_STRING_AS("function", struct variable_row, source.function,
                         "The function that declares it, inlined or not.", MERGE_KEY),
        PICOQL_STRING_AS("file", struct variable_row, source.file, "The file that declares it.", MERGE_KEY),
        PICOQL_INT_AS("line", struct variable_row, source.line, "The line that declares it.",
                      PICOQL_NULL_IF(0), MERGE_KEY),
        PICOQL_STRING_AS("type", struct variable_row, source.type, "As declared; NULL without debug info.",
                         MERGE_KEY),
        PICOQL_INT_AS("size", struct variable_row, source.size, "Bytes, for one thread or one call.",
                      MERGE_KEY),
        PICOQL_COMPUTED("module", PICOQL_TEXT, variable_module, "The path of its binary.", MERGE_KEY),
        PICOQL_COMPUTED("address", PICOQL_INTEGER, variable_address, "Of a global; else NULL.", MERGE_SAME),
        COUNTS_COLUMNS(struct variable_row)),
};

static const struct picoql_column variable_access_columns[] = {
    PICOQL_INT(struct variable_access, variable_id, "The variable.", MERGE_KEY, .references = "variables"),
    PICOQL_INT(struct variable_access, function_id, "The machine function that made the accesses.", MERGE_KEY,
               .references = "functions"),
    PICOQL_INT(struct variable_access, place_id, NULL, MERGE_KEY, .references = "_places"),
    COUNTS_COLUMNS(struct variable_access),
    {0},
};

static const struct picoql_table variable_access_table = {
    .name = "_variable_accesses",
    .array = list_variable_accesses,
    .unavailable = variables_is_off,
    .merge = ROWS_SUMMED,
    .columns = variable_access_columns,
};

static const struct picoql_table inlined_variable_table = {
    .name = "_inlined_variable_accesses",
    .array = list_inlined_variables,
    .unavailable = variables_is_off,
    .merge = ROWS_SUMMED,
    .columns = variable_access_columns,
};

static const struct field_row *first_field(void) {
    return ((const struct usage *)derived_usage.data)->fields.items;
}

COLUMN(field_id, struct field_row, picoql_integer(row - first_field()))
COLUMN(field_owner, struct field_row, picoql_text(row->type->name))
COLUMN(field_bit_offset, struct field_row, integer_if(row->source.bit_size, row->source.bit_offset))

static const struct picoql_column field_columns[] = {
    PICOQL_COMPUTED("_id", PICOQL_INTEGER, field_id, NULL, .unique = true, .pushdown = PICOQL_SORTED,
                    MERGE_ID),
    PICOQL_INT(struct field_row, type_id, "Tells apart types of one name and different layouts.", MERGE_KEY,
               .references = "_types"),
    PICOQL_COMPUTED("type", PICOQL_TEXT, field_owner, "The outermost type, as `struct node`.", MERGE_KEY),
    PICOQL_STRING_AS("field", struct field_row, source.name, "`a.b` when nested; NULL for padding.",
                     MERGE_KEY),
    PICOQL_STRING_AS("field_type", struct field_row, source.type, "As declared.", MERGE_KEY),
    PICOQL_INT_AS("byte_offset", struct field_row, source.offset, "Of its first byte in the type.",
                  MERGE_KEY),
    PICOQL_INT_AS("size", struct field_row, source.size, "The bytes that it lies in; 0 for a flexible array.",
                  MERGE_KEY),
    PICOQL_COMPUTED("bit_offset", PICOQL_INTEGER, field_bit_offset,
                    "Of a bit-field, in its first byte; else NULL.", MERGE_KEY),
    PICOQL_INT_AS("bit_size", struct field_row, source.bit_size, "Of a bit-field; else NULL.",
                  PICOQL_NULL_IF(0), MERGE_KEY),
    COUNTS_COLUMNS(struct field_row),
    PICOQL_INT(struct field_row, copying_reads, "Those of its reads that copy or move the whole object.",
               MERGE_SUM),
    {0},
};

static const struct picoql_table field_table = {
    .name = "fields",
    .doc =
        "One row per leaf member and run of padding of a type that a variable or a site has, summed over all "
        "its objects. Needs --collect=variables.",
    .array = list_fields,
    .unavailable = variables_is_off,
    .merge = ROWS_MATCHED_ANEW,
    .columns = field_columns,
};

static const struct picoql_column field_access_columns[] = {
    PICOQL_INT_AS("field_id", struct field_access, field, NULL, MERGE_KEY, .references = "fields"),
    PICOQL_INT(struct field_access, site_id, "The site of the objects; NULL for variables.",
               PICOQL_NULL_IF(0), MERGE_KEY, .references = "_sites"),
    PICOQL_INT(struct field_access, function_id, "The machine function that made the accesses.", MERGE_KEY,
               .references = "functions"),
    PICOQL_INT(struct field_access, place_id, NULL, MERGE_KEY, .references = "_places"),
    COUNTS_COLUMNS(struct field_access),
    {0},
};

static const struct picoql_table field_access_table = {
    .name = "_field_accesses",
    .array = list_field_accesses,
    .unavailable = variables_is_off,
    .merge = ROWS_SUMMED,
    .columns = field_access_columns,
};

static const struct picoql_table inlined_field_table = {
    .name = "_inlined_field_accesses",
    .array = list_inlined_fields,
    .unavailable = variables_is_off,
    .merge = ROWS_SUMMED,
    .columns = field_access_columns,
};

// `findings` reads the next two, which are therefore there, and empty, when the analysis is off. They have
// the heap's types that the program can change.
ROW_TEST(is_beyond_advice, struct type_row, !row->site_id || row->source->is_runtime)

static bool is_field_beyond_advice(void *context, const void *row) {
    const struct usage *usage = derived_usage.data;
    const struct field_row *field = row;
    return field->must_stay || is_beyond_advice(context, &usage->types.items[field->type_id - 1]);
}

COLUMN(type_name, struct type_row, picoql_text(row->source->name))
COLUMN(type_size, struct type_row, picoql_integer(row->source->size))
COLUMN(type_packed_size, struct type_row, picoql_integer(row->source->packed_size))
COLUMN(type_elements, struct type_row, picoql_integer(max_u64(row->site_elements, row->peak_elements)))

static const struct picoql_table heap_type_table = {
    .name = "_heap_types",
    .array = list_types,
    .skip = is_beyond_advice,
    .typical_rows = 100,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct type_row, id, NULL, .unique = true, MERGE_KEY, .references = "_types"),
        PICOQL_COMPUTED("name", PICOQL_TEXT, type_name, NULL, MERGE_FIRST),
        PICOQL_COMPUTED("size", PICOQL_INTEGER, type_size, NULL, MERGE_FIRST),
        PICOQL_COMPUTED("packed_size", PICOQL_INTEGER, type_packed_size, NULL, MERGE_FIRST),
        PICOQL_COMPUTED("elements", PICOQL_INTEGER, type_elements, "Live at one time.", MERGE_MAX),
        PICOQL_INT(struct type_row, site_id, NULL, MERGE_FIRST, .references = "_sites")),
};

static const struct picoql_table heap_field_table = {.name = "_heap_fields",
                                                     .array = list_fields,
                                                     .skip = is_field_beyond_advice,
                                                     .merge = ROWS_MATCHED_ANEW,
                                                     .columns = field_columns};

static const char *site_type(uint32_t site) {
    struct data_block block;
    binaries_lock();
    bool is_known = answers_site_block(site, &block) && block.type;
    binaries_unlock();
    return is_known ? block.type->name : NULL;
}

static void add_about_modules(struct notices *notices) {
    sqlite3_str *bare = sqlite3_str_new(NULL);
    for (uint32_t id = 1; id < MODULE_COUNT; id++) {
        const struct binary *binary = binaries_of(id);
        const char *name = basename(MODULES[id].path);
        if (!binary || binary_info(binary)->is_runtime) continue;
        if (data_has_failed(binary))
            notices_add(notices, "variables_missed", "The server ran out of memory for the variables of %s.",
                        name);
        if (!data_has_types(binary) && !(sqlite3_str_length(bare) && strstr(sqlite3_str_value(bare), name)))
            sqlite3_str_appendf(bare, "%s%s", sqlite3_str_length(bare) ? ", " : "", name);
    }
    if (sqlite3_str_length(bare))
        notices_add(notices, "no_types",
                    "Without debug info, `variables` has only the globals that have symbols, and there are "
                    "no locals, "
                    "`fields` or `sites.type`, for %s. Build with -g, and not with line tables only.",
                    sqlite3_str_value(bare));
    sqlite3_free(sqlite3_str_finish(bare));
}

static void add_about_names(struct notices *notices) {
    struct key_index seen = {0};
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        const char *name = SITES[id].type;
        size_t known = seen.count;
        if (name && key_index_position(&seen, (uintptr_t)name) == known && !elements_named_type(id, name))
            notices_add(
                notices, "unknown_type",
                "MEMQ_TYPE names `%s`, which is not one struct, class, union or typedef in the debug info, "
                "so it has no `fields`.",
                name);
    }
    key_index_deinit(&seen);
}

static void add_notices(struct notices *notices) {
    if (VARIABLES->has_gaps)
        notices_add(
            notices, "variables_missed",
            "Code first ran while the server was stopped, or in a child of vfork, so its variables and types "
            "were not counted.");
    binaries_lock();
    add_about_modules(notices);
    add_about_names(notices);
    binaries_unlock();
}

const struct analysis_tables variables_tables = {
    .on_binary = data_enable,
    .tables =
        (const struct picoql_table *const[]){&variable_table, &variable_access_table, &field_table,
                                             &field_access_table, &inlined_variable_table,
                                             &inlined_field_table, &heap_type_table, &heap_field_table, NULL},
    .add_notices = add_notices,
    .answer = answers_give,
    .site_type = site_type,
    .site_block = answers_site_block,
    .member_at = variables_member_at,
    .local_at = variables_local_at,
};
