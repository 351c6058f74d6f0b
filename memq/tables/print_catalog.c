// Runs during the build. It prints, as C, a database with the catalog of this version's schema. From that,
// `memq merge` knows every table and column without linking the server's code. It also prints the schema's
// outline, which spares each server a tenth of a second.
#include <sqlite3.h>
#include <stdio.h>

#include "memq/tables/tables.h"
#include "picoql/save.h"

// There is no run here that could make a table unavailable.
static const struct picoql_table *available_table_at(size_t position) {
    static struct picoql_table copies[256];
    if (position == sizeof copies / sizeof *copies || !tables_at(position)) return NULL;
    copies[position] = *tables_at(position);
    copies[position].unavailable = NULL;
    return &copies[position];
}

static bool is_catalog(const struct picoql_table *table, const struct picoql_column *column) {
    (void)column;
    return !strcmp(table->name, "_tables") || !strcmp(table->name, "_columns");
}

static char *declarations_as_sql(void) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "ALTER TABLE _tables ADD merge; ALTER TABLE _columns ADD merge;"
                               "ALTER TABLE _columns ADD refers_to;");
    const struct picoql_table *table;
    for (size_t i = 0; (table = tables_at(i)); i++) {
        sqlite3_str_appendf(sql, "UPDATE _tables SET merge = %Q WHERE name = %Q;", table->merge, table->name);
        for (const struct picoql_column *column = table->columns; column->name; column++)
            sqlite3_str_appendf(
                sql, "UPDATE _columns SET merge = %Q, refers_to = %Q WHERE table_name = %Q AND name = %Q;",
                column->merge, column->references, table->name, column->name);
    }
    return sqlite3_str_finish(sql);
}

static void print_array(const char *declaration, const unsigned char *bytes, sqlite3_int64 size) {
    printf("%s[] = {", declaration);
    for (sqlite3_int64 i = 0; i < size; i++) printf("%s%d,", i % 32 ? "" : "\n", bytes[i]);
    puts("};");
}

// Takes `catalog` over.
static bool print_with_declarations(unsigned char *catalog, sqlite3_int64 size) {
    sqlite3 *db;
    char *sql = declarations_as_sql();
    bool ok =
        sqlite3_open(":memory:", &db) == SQLITE_OK && sql &&
        sqlite3_deserialize(db, "main", catalog, size, size,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) == SQLITE_OK &&
        sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
    const unsigned char *image = ok ? sqlite3_serialize(db, "main", &size, SQLITE_SERIALIZE_NOCOPY) : NULL;
    if (image) {
        printf("#include \"sql/embedded.h\"\nconst unsigned sql_catalog_size = %lld;\n", size);
        print_array("const unsigned char sql_catalog", image, size);
    } else {
        fprintf(stderr, "cannot make the catalog: %s\n", sqlite3_errmsg(db));
    }
    sqlite3_free(sql);
    sqlite3_close(db);
    return image && fflush(stdout) == 0 && !ferror(stdout);
}

int main(void) {
    struct picoql_error error;
    size_t size = 0;
    struct picoql_schema *schema = tables_create_schema(available_table_at, NULL, NULL, &error);
    unsigned char *catalog = schema ? picoql_serialize(schema, is_catalog, &size, &error) : NULL;
    char *outline = catalog ? picoql_schema_outline(schema) : NULL;
    picoql_schema_destroy(schema);
    if (!catalog) fprintf(stderr, "memq's schema is wrong: %s\n", error.message);
    if (!outline) return 1;
    print_array("const char sql_outline", (const unsigned char *)outline, (sqlite3_int64)strlen(outline) + 1);
    sqlite3_free(outline);
    return !print_with_declarations(catalog, (sqlite3_int64)size);
}
