// A guarded SQLite connection, to a live schema or to a saved file. One thread at a time.
#ifndef PICOQL_ENGINE_ENGINE_H
#define PICOQL_ENGINE_ENGINE_H

#include "picoql/query.h"
#include "picoql/schema.h"
#include "picoql/vtab/module.h"

#define PICOQL_READ_ONLY_MESSAGE                                                                             \
    "the data is read-only; use CREATE TEMP TABLE or CREATE TEMP VIEW for your own"

struct picoql_engine {
    sqlite3 *db;
    struct picoql_engine_options options;
    struct picoql_run run;
    struct picoql_module module;
    bool guarded;       // the SQL being compiled or run is the user's
    bool copies_views;  // it is PRAGMA copy_views_to_temp
};

void picoql_limits_fill_defaults(struct picoql_limits *limits);

// The engine starts zeroed, but for the owner's part of `run`, and stays in place. A failure leaves it
// closed.
bool picoql_engine_open_live(struct picoql_engine *engine, const struct picoql_schema *schema,
                             const struct picoql_engine_options *options, struct picoql_error *error);
bool picoql_engine_open_file(struct picoql_engine *engine, const char *path,
                             const struct picoql_engine_options *options, struct picoql_error *error);
void picoql_engine_close(struct picoql_engine *engine);

bool picoql_engine_attach(struct picoql_engine *engine, const char *path, const char *name,
                          struct picoql_error *error);

bool picoql_engine_run(struct picoql_engine *engine, const struct picoql_query *query,
                       const struct picoql_sink *sink, struct picoql_error *error);

// The authorizer and the other settings that confine the user's SQL. Returns a SQLite result code.
int picoql_engine_guard(struct picoql_engine *engine);

// Does the work of PRAGMA copy_views_to_temp; see session.h. Returns a SQLite result code.
int picoql_engine_copy_views(struct picoql_engine *engine);

// Turns SQLite's last error, in `sql`, into one with a kind, a place and a suggestion. Returns false.
bool picoql_engine_diagnose(struct picoql_engine *engine, const char *sql, struct picoql_error *error);

// Checks a saved file's header and size. Returns its absolute path, which SQLite cannot take for a URI, to
// be freed.
char *picoql_file_check(const char *path, const struct picoql_file_format *format,
                        struct picoql_error *error);

// Fails with errno's message.
bool picoql_file_unreadable(const char *path, struct picoql_error *error);

// Runs picoql's own SQL, formatted as by sqlite3_mprintf. Returns a SQLite result code.
int picoql_execute(sqlite3 *db, const char *format, ...);

#endif
