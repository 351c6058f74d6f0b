// Registers a host's functions and makers of tables.
#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/vtab/module.h"

static struct picoql_extension *create_extension(struct picoql_module *module, void *context) {
    struct picoql_extension *extension = malloc(sizeof *extension);
    if (extension) *extension = (struct picoql_extension){.module = module, .context = context};
    return extension;
}

static void call_function(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    const struct picoql_extension *extension = sqlite3_user_data(result);
    if (picoql_run_start_reading(extension->module->run))
        extension->function->call(extension->context, result, arguments);
    else
        sqlite3_result_error(result, extension->module->run->error.message, -1);
}

int picoql_module_add_function(struct picoql_module *module, sqlite3 *db,
                               const struct picoql_function *function, void *context) {
    struct picoql_extension *extension = create_extension(module, context);
    if (!extension) return SQLITE_NOMEM;
    extension->function = function;
    // Being deterministic lets SQLite call it once a statement for constant arguments, and look up the
    // result.
    return sqlite3_create_function_v2(db, function->name, function->argument_count,
                                      SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY, extension,
                                      call_function, NULL, NULL, free);
}

int picoql_module_add_maker(struct picoql_module *module, sqlite3 *db, const struct picoql_maker *maker,
                            void *context) {
    struct picoql_extension *extension = create_extension(module, context);
    if (!extension) return SQLITE_NOMEM;
    extension->maker = maker;
    return sqlite3_create_module_v2(db, maker->name, picoql_made_table_methods(), extension, free);
}

// SQLite hands an argument over as it was written.
static char *unquoted(const char *argument) {
    char *text = strdup(argument), *to = text;
    char quote = *argument;
    if (!text || (quote != '\'' && quote != '"')) return text;
    for (const char *from = argument + 1; *from && (*from != quote || *++from); from++) *to++ = *from;
    *to = '\0';
    return text;
}

struct picoql_table *picoql_extension_make(const struct picoql_extension *extension, int count,
                                           const char *const *arguments) {
    enum { SCHEMA = 1, FIRST_ARGUMENT = 3 };
    struct picoql_run *run = extension->module->run;
    // An attached file could declare one too.
    if (count != FIRST_ARGUMENT + 1 || sqlite3_stricmp(arguments[SCHEMA], "temp") != 0) {
        picoql_fail(&run->error, PICOQL_ERROR_SQL, PICOQL_MAKER_USAGE, extension->maker->name);
        return NULL;
    }
    if (!picoql_run_start_reading(run)) return NULL;
    char *argument = unquoted(arguments[FIRST_ARGUMENT]);
    struct picoql_error error;
    picoql_out_of_memory(&error);
    struct picoql_table *table =
        argument ? extension->maker->make(extension->context, argument, &error) : NULL;
    if (!table) run->error = error;
    free(argument);
    return table;
}
