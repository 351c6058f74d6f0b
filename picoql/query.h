// A statement, and the guards under which a server or a session runs it.
#ifndef PICOQL_QUERY_H
#define PICOQL_QUERY_H

#include "picoql/error.h"
#include "picoql/value.h"

#ifdef __cplusplus
extern "C" {
#endif

struct picoql_function;
struct picoql_maker;
struct sqlite3;

// Binds :name, @name and $name; `name` has no prefix. A parameter that is not given is NULL.
struct picoql_param {
    const char *name;
    struct picoql_value value;
};

struct picoql_query {
    const char *sql;  // one statement, or none
    const struct picoql_param *params;
    size_t param_count;
    double timeout_seconds;  // 0 for the limit; a longer one is cut to the limit
    size_t max_rows;         // the statement ends, successfully, after so many; 0 for all
    // On a server: if this leaves a transaction holding the program, the hold ends once the client has
    // neither read nor asked anything for so long. 0 for no such limit.
    double idle_seconds;
};

// A member left 0 takes the default beside it.
struct picoql_limits {
    size_t statement_bytes;      // 1 MiB
    size_t result_bytes;         // 1 GiB: a buffered result, and any one value
    size_t working_bytes;        // 2 GiB: how far SQLite's heap may grow during a statement, to sort or index
    size_t temp_bytes;           // 1 GiB: a connection's temporary tables
    double statement_seconds;    // 60
    double transaction_seconds;  // 60: how long BEGIN may hold a live program
    int connections;             // 64
};

// What marks a saved file as the host's.
struct picoql_file_format {
    const char *name;  // for messages, such as "memq profile"
    int32_t application_id;
    int32_t version;  // the user_version; a file with a higher one is refused
};

struct picoql_engine_options {
    struct picoql_limits limits;
    struct picoql_file_format format;  // of the files that may be opened or attached
    // Optional: registers SQL functions on each new connection, and returns a SQLite result code.
    int (*add_functions)(void *context, struct sqlite3 *db);
    void *context;  // also that of the next two

    // Optional; see extension.h. Each ends with {0}, and must outlast the engine.
    const struct picoql_function *functions;  // these replace any of the same name
    const struct picoql_maker *makers;
};

// Finds the next statement in `*text` and moves `*text` past it; false when none is left. A byte order
// mark, blanks, comments and empty statements before it are passed over. The last needs no semicolon.
bool picoql_next_statement(const char **text, const char **start, size_t *length);

#ifdef __cplusplus
}
#endif

#endif
