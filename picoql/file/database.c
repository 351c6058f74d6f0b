#include "picoql/file/database.h"

#include <errno.h>
#include <sqlite3.h>

#include "picoql/base/base.h"

void picoql_database_begin(struct picoql_database *database, int fd, uint32_t page_size) {
    picoql_pages_init(&database->pages, fd, page_size);
    database->record = (struct picoql_buffer){0};
    database->schema_count = 0;
    picoql_btree_begin_table(&database->schema, &database->pages);
}

void picoql_database_declare(struct picoql_database *database, const char *type, const char *name,
                             const char *table, uint32_t root, char *sql) {
    struct picoql_value values[] = {picoql_text(type), picoql_text(name), picoql_text(table),
                                    picoql_integer(root), picoql_text(sql)};
    if ((!sql || !name) && !database->pages.error) database->pages.error = ENOMEM;
    struct picoql_record record;
    if (picoql_record_begin(&record, &database->pages, &database->record, PICOQL_COUNT(values))) {
        for (size_t i = 0; i < PICOQL_COUNT(values); i++) picoql_record_add(&record, values[i]);
        picoql_btree_add_row(&database->schema, ++database->schema_count, picoql_record_end(&record));
    }
    sqlite3_free(sql);
}

static void put_header(uint8_t *header, const struct picoql_pages *pages, int application_id,
                       int user_version) {
    const struct {
        uint8_t offset, size;
        uint32_t value;
    } fields[] = {
        {16, 2, pages->page_size},
        {18, 2, 0x0101},    // written and read with a rollback journal
        {21, 3, 0x402020},  // the payload fractions, which are constants
        {24, 4, 1},         // the count of changes
        {28, 4, pages->count},
        {40, 4, 1},  // the count of changes to the schema
        {44, 4, 4},  // the schema's format
        {56, 4, 1},  // UTF-8
        {60, 4, user_version},
        {68, 4, application_id},
        {92, 4, 1},  // the change for which the count of pages holds
        {96, 4, SQLITE_VERSION_NUMBER},
    };
    strncpy((char *)header, "SQLite format 3", PICOQL_FILE_HEADER_BYTES);
    for (size_t i = 0; i < PICOQL_COUNT(fields); i++)
        picoql_put_number(header + fields[i].offset, fields[i].value, fields[i].size);
}

int picoql_database_finish(struct picoql_database *database, int application_id, int user_version) {
    struct picoql_pages *pages = &database->pages;
    picoql_btree_finish_first(&database->schema);
    put_header(database->schema.page, pages, application_id, user_version);
    picoql_pages_finish(pages, database->schema.page);
    sqlite3_free(database->record.bytes);
    if (pages->fd >= 0 || pages->error) {
        sqlite3_free(pages->pending.bytes);
        pages->pending = (struct picoql_buffer){0};
    }
    return pages->error;
}
