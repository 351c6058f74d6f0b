#include "memq/client/unpack.h"

#include <stdlib.h>

#include "memq/client/memory.h"
#include "memq/client/script.h"

static const char *text_of(const char *name) { return sql_file_find(sql_packing_files, name)->text; }

static bool execute(sqlite3 *db, const char *sql) {
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

bool unpack_create_views(sqlite3 *db) {
    char *sql = new_text("CREATE TEMP VIEW unpacked_objects AS %s; CREATE TEMP VIEW unpacked_leaks AS %s",
                         text_of("objects"), text_of("leaks"));
    bool ok = execute(db, sql);
    free(sql);
    return ok;
}

bool unpack_in_place(sqlite3 *db) {
    if (!execute(db, "SELECT 1 FROM main._packed_objects LIMIT 0")) return true;
    return unpack_create_views(db) && execute(db, text_of("unpack")) &&
           execute(db, "DROP VIEW unpacked_objects; DROP VIEW unpacked_leaks");
}
