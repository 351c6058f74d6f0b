#include "memq/tables/heap/packing.h"

#include "memq/recording/heap/freed.h"
#include "memq/tables/heap/object_rows.h"
#include "memq/tables/heap/packer.h"
#include "memq/tables/leaks/leak_scan.h"
#include "sql/embedded.h"

// Fewer rows make a file of up to about 100 MB, in which plain tables are quicker to scan and join.
enum { PACKED_FROM_ROWS = 1000000, ROWS_PER_REPORT = 4096 };

// Each child of a family saves the same heap again.
enum { PACKED_FROM_INHERITED = 100000 };

static bool has_inherited_much(void) {
    const struct ancestry *ancestry = &RUN->ancestry;
    if (!ancestry->ancestor_count) return false;
    uint64_t last_id = ancestry->ancestors[ancestry->ancestor_count - 1].last_object_id;
    size_t count = 0;
    for (size_t slot = FIRST_SLOT; slot < SLOT_COUNT && count < PACKED_FROM_INHERITED; slot++)
        count += OBJECTS[slot].end && OBJECTS[slot].id <= last_id;
    return count == PACKED_FROM_INHERITED;
}

bool packing_is_due(void) {
    if (RUN->settings.saved_extras & SAVE_PACKED || has_inherited_much()) return true;
    if (SLOT_COUNT + RECENT_COUNT + LARGEST_KEPT < PACKED_FROM_ROWS) return false;
    struct object_search search = {.position = FIRST_SLOT, .addresses = {INT64_MIN, INT64_MAX}};
    size_t count = 0;
    while (count < PACKED_FROM_ROWS && object_search_next(&search)) count++;
    return count == PACKED_FROM_ROWS;
}

static bool start_objects(struct picoql_scan *scan, void *row) {
    (void)row;
    return packer_start(scan->context) || picoql_scan_fail(scan, OUT_OF_MEMORY);
}

static const void *next_object(struct picoql_scan *scan, void *row) {
    struct packer *packer = scan->context;
    if (packer->position == packer->source_count) return NULL;
    if (packer->position % ROWS_PER_REPORT == 0)
        picoql_scan_progress(scan, packer->position, packer->source_count);
    return packer_take(packer, row) || picoql_scan_fail(scan, OUT_OF_MEMORY) ? row : NULL;
}

#define OF_OBJECT(...) PICOQL_INT(struct packed_object, __VA_ARGS__)

// Saving this one gathers the rows of the other two. Each key of a likely join is a column here, since SQLite
// makes no automatic index on a view's expression.
static const struct picoql_table packed_objects_table = {
    .name = "_packed_objects",
    .cursor = {.state_size = sizeof(struct packed_object), .start = start_objects, .next = next_object},
    .columns = PICOQL_COLUMNS(OF_OBJECT(id, NULL, .unique = true), OF_OBJECT(address, NULL),
                              OF_OBJECT(previous_id, NULL, PICOQL_NULL_IF(0)), OF_OBJECT(past_first, NULL),
                              OF_OBJECT(traits_id, NULL), OF_OBJECT(delay, NULL),
                              OF_OBJECT(to_holder, NULL, PICOQL_NULL_IF(PACKED_NULL)),
                              OF_OBJECT(more_held, NULL, PICOQL_NULL_IF(PACKED_NULL)),
                              {.name = "held_by", .type = PICOQL_INTEGER, .generated = "id + to_holder"}),
};

static bool list_groups(struct picoql_scan *scan, struct picoql_array *rows) {
    const struct packer *packer = scan->context;
    *rows = PICOQL_ARRAY(packer->groups.items, packer->groups.count);
    return true;
}

#define OF_GROUP(...) PICOQL_INT(struct object_group, __VA_ARGS__)

static const struct picoql_table groups_table = {
    .name = "_object_groups",
    .array = list_groups,
    .columns = PICOQL_COLUMNS(OF_GROUP(first_id, NULL, .unique = true), OF_GROUP(id_span, NULL),
                              OF_GROUP(zone, NULL, .indexed = true),
                              OF_GROUP(site_id, NULL, .indexed = true, PICOQL_NULL_IF(PACKED_NULL)),
                              OF_GROUP(allocated_at, NULL), OF_GROUP(held_bytes, NULL)),
};

static const void *next_traits(struct picoql_scan *scan, void *state) {
    const struct packer *packer = scan->context;
    struct traits *traits = state;
    if ((size_t)traits->id == packer->examples.count) return NULL;
    packer_read_traits(packer, packer->examples.items[traits->id++], traits);
    return traits;
}

static struct picoql_value read_trait(void *context, const void *row, const struct picoql_column *column) {
    (void)context;
    return ((const struct traits *)row)->values[column->offset];
}

// `columns` has room for the id, the traits and an end.
static struct picoql_table traits_table(const struct packer *packer, struct picoql_column *columns) {
    static const struct picoql_column own[] = {
        [TRAIT_LIFETIME] = {.name = "lifetime", .type = PICOQL_INTEGER},
        [TRAIT_LEAK_KIND] = {.name = "leak_kind", .type = PICOQL_TEXT},
        [TRAIT_ROOT] = {.name = "root", .type = PICOQL_TEXT}};
    columns[0] = (struct picoql_column)PICOQL_INT(struct traits, id, NULL, .unique = true);
    for (unsigned i = 0; i < packer->trait_count; i++) {
        const struct picoql_column *model = i < FIRST_COPIED_TRAIT ? &own[i] : packer->copied[i];
        columns[1 + i] = (struct picoql_column){
            .name = model->name, .type = model->type, .offset = i, .compute_column = read_trait};
    }
    return (struct picoql_table){.name = "_object_traits",
                                 .cursor = {.state_size = sizeof(struct traits), .next = next_traits},
                                 .columns = columns};
}

static const char *text_of(const char *name) {
    const struct sql_file *file = sql_packing_files;
    while (strcmp(file->name, name) != 0) file++;
    return file->text;
}

bool packing_save(const struct picoql_schema *schema, struct snapshot *snapshot, const char *path,
                  struct picoql_save_options options, struct picoql_error *error) {
    // No table of the schema waits for the scan now, and their memory would come on top of its peak.
    leak_scan_get(snapshot, NULL);
    struct packer packer;
    packer_init(&packer, snapshot);
    struct picoql_column columns[1 + MAX_TRAITS + 1] = {0};
    struct picoql_table traits = traits_table(&packer, columns);
    options.layout = &(struct picoql_layout){
        .tables = (const struct picoql_table *[]){&packed_objects_table, &groups_table, &traits, NULL},
        .context = &packer,
        .views = (struct picoql_layout_view[]){
            {"_objects", text_of("objects")}, {"_leaks", text_of("leaks")}, {0}}};
    bool is_saved = picoql_save(schema, path, &options, error);
    packer_deinit(&packer);
    return is_saved;
}
