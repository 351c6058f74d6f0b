#include "memq/common/sql_functions.h"

#include <stdbool.h>
#include <string.h>

#include "memq/common/abridge.h"
#include "memq/common/place.h"

static bool is_number(sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static const char *text_of(sqlite3_value *value) { return (const char *)sqlite3_value_text(value); }

static void return_text(sqlite3_context *context, char *text) {
    if (text)
        sqlite3_result_text(context, text, -1, sqlite3_free);
    else
        sqlite3_result_error_nomem(context);
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

static void hex_address(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    if (!is_number(arguments[0])) return;
    return_text(context, sqlite3_mprintf("0x%llx", sqlite3_value_int64(arguments[0])));
}

char *human_size_text(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double magnitude = bytes < 0 ? -bytes : bytes;
    size_t unit = 0;
    // The limits are where rounding would print 1024.
    for (; magnitude >= (unit ? 1023.95 : 1023.5) && unit + 1 < sizeof units / sizeof *units; unit++)
        magnitude /= 1024;
    return sqlite3_mprintf("%s%.*f %s", bytes < 0 ? "-" : "", unit ? 1 : 0, magnitude, units[unit]);
}

static void human_size(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    if (is_number(arguments[0])) return_text(context, human_size_text(sqlite3_value_double(arguments[0])));
}

static void percent(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    if (!is_number(arguments[0]) || !is_number(arguments[1])) return;
    double part = sqlite3_value_double(arguments[0]), whole = sqlite3_value_double(arguments[1]);
    if (whole != 0) return_text(context, sqlite3_mprintf("%.1f%%", 100 * part / whole));
}

static void short_path(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    const char *path = text_of(arguments[0]);
    if (path) sqlite3_result_text(context, file_name(path), -1, SQLITE_TRANSIENT);
}

char *place_text(const char *function, const char *file, const char *line) {
    char *name = sqlite3_mprintf("%s", function);
    if (name) abridge(name);
    if (!name || !file) return name;
    return sqlite3_mprintf("%z (%s%s%s)", name, file_name(file), line ? ":" : "", line ? line : "");
}

static void place(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    const char *function = text_of(arguments[0]);
    if (function) return_text(context, place_text(function, text_of(arguments[1]), text_of(arguments[2])));
}

// The aggregate _choose_place(place_id, is_allocator, is_runtime, is_interpreted), over a stack's frames; see
// place.h.
static void consider_frame(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    struct place_choice *choice = sqlite3_aggregate_context(context, sizeof *choice);
    if (choice)
        place_consider(choice, sqlite3_value_int64(arguments[0]), sqlite3_value_int(arguments[1]),
                       sqlite3_value_int(arguments[2]), sqlite3_value_int(arguments[3]));
    else
        sqlite3_result_error_nomem(context);
}

static void return_choice(sqlite3_context *context) {
    const struct place_choice *choice = sqlite3_aggregate_context(context, 0);
    if (choice && choice->place) sqlite3_result_int64(context, choice->place);
}

// A running program's server has the real ones.
static void refuse(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count, (void)arguments;
    sqlite3_result_error(context, "variables and memory" NEEDS_PROGRAM, -1);
}

const struct sql_function sql_functions[] = {
    {"bytes_at", "address, size", "A running program's memory, as a blob", 2, true, refuse},
    {"hex_address", "address", "An address as text: 0x4a3b040", 1, false, hex_address},
    {"human_size", "bytes", "A size in powers of 1024: 3.4 MiB", 1, false, human_size},
    {"percent", "part, whole", "A share: 12.5%; NULL when the whole is 0", 2, false, percent},
    {"place", "function, file, line", "A place in the source, with a long name abridged: parse (reader.c:42)",
     3, false, place},
    {"short_path", "path", "A path without its folders", 1, false, short_path},
    {"string_at", "address", "A running program's memory, as text up to a NUL", 1, true, refuse},
    {"value_of", "expression", "A running program's global: 'config.peer->port'; with & its address", 1, true,
     refuse},
    {0},
};

int sql_functions_register(void *context, sqlite3 *db) {
    (void)context;
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    int result =
        sqlite3_create_function(db, "_choose_place", 4, flags, NULL, NULL, consider_frame, return_choice);
    for (const struct sql_function *each = sql_functions; each->name && result == SQLITE_OK; each++)
        result = sqlite3_create_function(db, each->name, each->argument_count, flags, NULL, each->call, NULL,
                                         NULL);
    return result;
}
