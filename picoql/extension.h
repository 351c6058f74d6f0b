// What a host can add to SQL beyond its schema: functions that read its structures, and tables whose columns
// are known only at run time. Give them in picoql_engine_options.
//
//     CREATE VIRTUAL TABLE temp.mine USING maker_name('argument')
//
// The structures are held during all of these callbacks but `destroy`.
#ifndef PICOQL_EXTENSION_H
#define PICOQL_EXTENSION_H

#include "picoql/table.h"

#ifdef __cplusplus
extern "C" {
#endif

struct sqlite3_context;
struct sqlite3_value;

// Its result may depend only on its arguments and the structures. A view in a file cannot call it.
struct picoql_function {
    const char *name;
    int argument_count;
    void (*call)(void *context, struct sqlite3_context *result, struct sqlite3_value **arguments);
};

struct picoql_maker {
    const char *name;
    // `argument` has lost its quotes. Returns NULL with `error` filled, or a table that is also the context
    // of its own callbacks, so it can be the first member of a larger structure. It may have 2,000 columns.
    // SQLite may make a table again at any statement.
    struct picoql_table *(*make)(void *context, const char *argument, struct picoql_error *error);
    void (*destroy)(struct picoql_table *table);
};

#ifdef __cplusplus
}
#endif

#endif
