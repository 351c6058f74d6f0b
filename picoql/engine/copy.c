#include "picoql/engine/copy.h"

#include "picoql/base/base.h"
#include "picoql/file/keys.h"
#include "picoql/vtab/column.h"
#include "picoql/vtab/plan.h"

struct index {
    struct picoql_buffer nulls, integers;  // of struct picoql_key_entry
    bool is_possible, has_other_values;
};

struct pass {
    struct picoql_copy *copy;
    struct picoql_pages *pages;
    struct picoql_rows rows;
    struct picoql_source source;
    const struct picoql_column *primary_key;
    bool keeps_rowids;
    int column_count;
    bool is_stored[PICOQL_MAX_COLUMNS];  // A primary key is only the rowid.
    struct index indexes[PICOQL_MAX_COLUMNS];
    struct picoql_btree tree;
    size_t row_count;
};

static bool is_well(const struct pass *pass) {
    return !pass->pages->error && pass->copy->run.error.kind == PICOQL_OK;
}

static void add_entry(struct pass *pass, struct picoql_buffer *entries, int64_t key, int64_t rowid) {
    struct picoql_key_entry *entry = picoql_buffer_add(pass->pages, entries, sizeof *entry);
    if (entry) *entry = (struct picoql_key_entry){key, rowid};
}

static size_t entry_count(const struct picoql_buffer *entries) {
    return entries->size / sizeof(struct picoql_key_entry);
}

// A row keeps the rowid that it has live, if that is its own.
static int64_t rowid_of(struct pass *pass, const void *row) {
    const struct picoql_table *table = pass->rows.table;
    if (pass->primary_key) return picoql_read_column(pass->primary_key, &pass->source.scan, row).integer;
    if (!pass->keeps_rowids) return (int64_t)pass->row_count + 1;
    return table->rowid ? table->rowid(row) : (int64_t)pass->source.position;
}

static void note_key(struct pass *pass, struct index *index, struct picoql_value value, int64_t rowid) {
    if (value.type == PICOQL_NULL || value.type == PICOQL_INTEGER)
        add_entry(pass, value.type == PICOQL_NULL ? &index->nulls : &index->integers, value.integer, rowid);
    else
        index->has_other_values = true;
}

static struct picoql_value make_record(struct pass *pass, const void *row, int64_t rowid) {
    struct picoql_record record;
    if (!picoql_record_begin(&record, pass->pages, &pass->copy->database.record, pass->column_count))
        return picoql_blob("", 0);
    for (int i = 0; i < pass->column_count; i++) {
        const struct picoql_column *column = &pass->rows.table->columns[i];
        struct picoql_value value =
            pass->is_stored[i] ? picoql_read_column(column, &pass->source.scan, row) : picoql_null();
        picoql_record_add(&record, value);
        if (pass->indexes[i].is_possible) note_key(pass, &pass->indexes[i], value, rowid);
    }
    return picoql_record_end(&record);
}

static bool begin_pass(struct pass *pass) {
    pass->row_count = 0;
    for (int i = 0; i < pass->column_count; i++)
        pass->indexes[i].nulls.size = pass->indexes[i].integers.size = 0;
    picoql_btree_begin_table(&pass->tree, pass->pages);
    picoql_source_close(&pass->source);
    return picoql_source_open(&pass->source);
}

// False at the first row that is out of order.
static bool copy_in_order(struct pass *pass) {
    if (!begin_pass(pass)) return true;
    for (const void *row; is_well(pass) && (row = picoql_source_next(&pass->source)); pass->row_count++) {
        int64_t rowid = rowid_of(pass, row);
        if (pass->row_count && rowid <= pass->tree.last_rowid) return false;
        picoql_btree_add_row(&pass->tree, rowid, make_record(pass, row, rowid));
    }
    return true;
}

// An index has its equal keys in the order of their rowids.
static void sort_by_rowid(struct pass *pass, struct picoql_buffer *buffer) {
    struct picoql_key_entry *entries = (struct picoql_key_entry *)buffer->bytes;
    for (int turn = 0; turn < 2; turn++) {
        if (turn) picoql_keys_sort(pass->pages, entries, entry_count(buffer));
        for (size_t i = 0; i < entry_count(buffer); i++)
            entries[i] = (struct picoql_key_entry){entries[i].rowid, entries[i].key};
    }
}

// Keeps all records in memory, each after its size. `order` has each rowid with the offset of that size.
static void copy_sorted(struct pass *pass) {
    struct picoql_buffer records = {0}, order = {0};
    if (!begin_pass(pass)) return;
    for (const void *row; is_well(pass) && (row = picoql_source_next(&pass->source)); pass->row_count++) {
        int64_t rowid = rowid_of(pass, row);
        struct picoql_value record = make_record(pass, row, rowid);
        add_entry(pass, &order, rowid, (int64_t)records.size);
        char *kept = picoql_buffer_add(pass->pages, &records, sizeof record.size + record.size);
        if (kept) memcpy(mempcpy(kept, &record.size, sizeof record.size), record.bytes, record.size);
    }
    struct picoql_key_entry *entries = (struct picoql_key_entry *)order.bytes;
    picoql_keys_sort(pass->pages, entries, entry_count(&order));
    for (size_t i = 0; i < entry_count(&order) && is_well(pass); i++) {
        if (i && entries[i].key == entries[i - 1].key)
            picoql_scan_fail(&pass->source.scan, "two rows of %s have the key %lld", pass->rows.table->name,
                             (long long)entries[i].key);
        const uint8_t *kept = records.bytes + entries[i].rowid;
        picoql_btree_add_row(&pass->tree, entries[i].key,
                             picoql_blob(kept + sizeof(uint32_t), PICOQL_LOAD(uint32_t, kept)));
    }
    sqlite3_free(records.bytes);
    sqlite3_free(order.bytes);
    for (int i = 0; i < pass->column_count; i++) {
        sort_by_rowid(pass, &pass->indexes[i].nulls);
        sort_by_rowid(pass, &pass->indexes[i].integers);
    }
}

static bool needs_index(const struct picoql_column *column, size_t row_count) {
    return column->indexed || column->unique || (column->indexed_from && row_count >= column->indexed_from);
}

static void write_index(struct pass *pass, const struct picoql_column *column, struct index *index) {
    const char *table = pass->rows.table->name;
    char *name = sqlite3_mprintf("_%s_by_%s", table, column->name);
    char *sql = sqlite3_mprintf("CREATE INDEX \"%w\" ON \"%w\" (\"%w\")", name, table, column->name);
    if (index->has_other_values) {
        sqlite3_str_appendf(pass->copy->late_indexes, "%z;", sql);
    } else {
        struct picoql_key_entry *integers = (struct picoql_key_entry *)index->integers.bytes;
        picoql_keys_sort(pass->pages, integers, entry_count(&index->integers));
        uint32_t root =
            picoql_btree_write_index(pass->pages, (struct picoql_key_entry *)index->nulls.bytes,
                                     entry_count(&index->nulls), integers, entry_count(&index->integers));
        picoql_database_declare(&pass->copy->database, "index", name, table, root, sql);
    }
    sqlite3_free(name);
}

static void write_table(struct pass *pass) {
    const struct picoql_table *table = pass->rows.table;
    uint32_t page_count = pass->pages->count;
    if (!copy_in_order(pass)) {
        picoql_btree_abandon(&pass->tree);
        picoql_pages_truncate(pass->pages, page_count);
        copy_sorted(pass);
    }
    picoql_database_declare(&pass->copy->database, "table", table->name, table->name,
                            picoql_btree_finish(&pass->tree),
                            picoql_table_definition(table, pass->copy->has_keys));
    for (int i = 0; i < pass->column_count && is_well(pass); i++)
        if (pass->indexes[i].is_possible && needs_index(&table->columns[i], pass->row_count))
            write_index(pass, &table->columns[i], &pass->indexes[i]);
}

bool picoql_copy_table(struct picoql_copy *copy, const struct picoql_binding *binding) {
    const struct picoql_table *table = binding->table;
    struct pass pass = {.copy = copy,
                        .pages = &copy->database.pages,
                        .rows = {.table = table, .context = binding->context, .run = &copy->run},
                        .keeps_rowids = copy->has_keys && picoql_table_has_unique_rowids(table),
                        .primary_key = copy->has_keys ? picoql_table_primary_key(table) : NULL};
    for (const struct picoql_column *column = table->columns; column->name && !column->generated; column++) {
        int i = pass.column_count++;
        pass.is_stored[i] =
            column != pass.primary_key && (!copy->is_wanted || copy->is_wanted(table, column));
        pass.indexes[i].is_possible = copy->has_keys && pass.is_stored[i] && needs_index(column, SIZE_MAX);
    }
    picoql_run_report(&copy->run, table->name, 0, 0);
    if (picoql_source_init(&pass.source, &pass.rows)) write_table(&pass);
    picoql_source_deinit(&pass.source);
    for (int i = 0; i < pass.column_count; i++) {
        sqlite3_free(pass.indexes[i].nulls.bytes);
        sqlite3_free(pass.indexes[i].integers.bytes);
    }
    return is_well(&pass);
}
