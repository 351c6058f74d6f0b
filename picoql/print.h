// Prints results as the sqlite3 shell does. A result with no rows prints nothing, but for `[]` in JSON and
// the header in CSV. Box, markdown and line are for people, and show control characters as escapes.
#ifndef PICOQL_PRINT_H
#define PICOQL_PRINT_H

#include <stdio.h>

#include "picoql/session.h"

#ifdef __cplusplus
extern "C" {
#endif

enum picoql_mode {
    PICOQL_MODE_BOX,
    PICOQL_MODE_CSV,  // RFC 4180; text that a spreadsheet would run as a formula gets a leading '
    PICOQL_MODE_JSON,
    PICOQL_MODE_MARKDOWN,
    PICOQL_MODE_LINE,
    PICOQL_MODE_LIST,   // values as they are, joined by '|'; no header; NULL is empty
    PICOQL_MODE_COUNT,  // grows with new modes
};

// "box", "csv", "json", "markdown", "line" or "list".
const char *picoql_mode_name(enum picoql_mode mode);
bool picoql_mode_parse(const char *name, enum picoql_mode *mode);

// Fails when `out` cannot be written.
bool picoql_print_result(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                         struct picoql_error *error);

// Runs a statement and prints its rows; as they come, in the modes that need no column widths.
bool picoql_print_query(FILE *out, enum picoql_mode mode, struct picoql_session *session,
                        const struct picoql_query *query, struct picoql_error *error);

#ifdef __cplusplus
}
#endif

#endif
