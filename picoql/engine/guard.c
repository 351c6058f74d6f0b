// Confines the user's SQL to reading, and to temporary tables and views. Whatever is not listed is refused.
#include "picoql/base/base.h"
#include "picoql/engine/engine.h"

enum { STEPS_PER_CHECK = 2000, TEMP_PAGE_BYTES = 4096, CACHE_KIB = 64 * 1024 };

static bool is_one_of(const char *name, const char *const *names) {
    for (; name && *names; names++)
        if (sqlite3_stricmp(name, *names) == 0) return true;
    return false;
}

#define IS_ONE_OF(name, ...) is_one_of(name, (const char *const[]){__VA_ARGS__, NULL})

static bool pragma_only_reads(const char *name, const char *argument) {
    return IS_ONE_OF(name, "collation_list", "compile_options", "database_list", "foreign_key_list",
                     "function_list", "index_info", "index_list", "index_xinfo", "integrity_check",
                     "module_list", "pragma_list", "quick_check", "table_info", "table_list",
                     "table_xinfo") ||
           (!argument && IS_ONE_OF(name, "application_id", "encoding", "freelist_count", "journal_mode",
                                   "page_count", "page_size", "schema_version", "user_version"));
}

static bool permits(int action, const char *first, const char *second, const char *schema,
                    struct picoql_error *error) {
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT: return true;
    case SQLITE_FUNCTION:
        return !IS_ONE_OF(second, "load_extension", "fts3_tokenizer") ||
               picoql_fail(error, PICOQL_ERROR_DENIED, "%s() is not allowed: SQL cannot load code", second);
    case SQLITE_PRAGMA:
        return pragma_only_reads(first, second) ||
               picoql_fail(error, PICOQL_ERROR_DENIED, "PRAGMA %s is not allowed: only pragmas that read are",
                           first);
    case SQLITE_ATTACH:  // which is how VACUUM opens its output
    case SQLITE_DETACH:
        return picoql_fail(error, PICOQL_ERROR_DENIED,
                           "ATTACH, DETACH and VACUUM are not allowed: SQL cannot touch files");
    case SQLITE_CREATE_TEMP_TRIGGER:
    case SQLITE_CREATE_VTABLE:
        return picoql_fail(error, PICOQL_ERROR_DENIED, "triggers and virtual tables are not allowed");
    case SQLITE_ALTER_TABLE: schema = first; break;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
        // SQLite asks these as it makes or connects a virtual table. The database is read-only all the same.
        if (IS_ONE_OF(first, "sqlite_master")) return true;
        break;
    default: break;
    }
    return IS_ONE_OF(schema, "temp") || picoql_fail(error, PICOQL_ERROR_DENIED, PICOQL_READ_ONLY_MESSAGE);
}

static int authorize(void *context, int action, const char *first, const char *second, const char *schema,
                     const char *view) {
    (void)view;
    struct picoql_engine *engine = context;
    if (action == SQLITE_PRAGMA && IS_ONE_OF(first, "copy_views_to_temp")) {
        engine->copies_views = true;
        return SQLITE_OK;
    }
    for (const struct picoql_maker *maker = engine->options.makers;
         action == SQLITE_CREATE_VTABLE && maker && maker->name; maker++) {
        if (!IS_ONE_OF(second, maker->name)) continue;
        if (IS_ONE_OF(schema, "temp")) return SQLITE_OK;
        picoql_fail(&engine->run.error, PICOQL_ERROR_DENIED, PICOQL_MAKER_USAGE, maker->name);
        return SQLITE_DENY;
    }
    return !engine->guarded || permits(action, first, second, schema, &engine->run.error) ? SQLITE_OK
                                                                                          : SQLITE_DENY;
}

static int should_stop(void *run) { return !picoql_run_within_limits(run); }

int picoql_engine_guard(struct picoql_engine *engine) {
    static const char *kept_modules[] = {PICOQL_MODULE_NAME, "json_each", "json_tree", NULL};
    const struct picoql_limits *limits = &engine->options.limits;
    sqlite3 *db = engine->db;
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    // Otherwise a misspelt "column" is a string.
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    sqlite3_drop_modules(db, kept_modules);
    sqlite3_set_authorizer(db, authorize, engine);
    int status =
        picoql_execute(db,
                       "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -%d;"
                       "PRAGMA temp.page_size = %d; PRAGMA temp.max_page_count = %llu",
                       CACHE_KIB, TEMP_PAGE_BYTES, limits->temp_bytes / TEMP_PAGE_BYTES + 1ULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH,
                  limits->result_bytes < INT32_MAX ? (int)limits->result_bytes : INT32_MAX);
    sqlite3_progress_handler(db, STEPS_PER_CHECK, should_stop, &engine->run);
    return status;
}
