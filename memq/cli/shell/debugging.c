#include "memq/cli/shell/debugging.h"

#include <stdlib.h>
#include <string.h>

#include "memq/client/memory.h"

// The join supplies the column that an older profile lacks.
static const char backtrace_sql[] =
    "SELECT t.id AS thread, t.name, f.depth, f.function, f.file, f.line "
    "FROM (SELECT * FROM threads NATURAL LEFT JOIN (SELECT NULL AS stack_id)) t JOIN frames f USING (stack_id) "
    "WHERE %s IN (0, t.id) ORDER BY t.id, f.depth";

bool debugging_backtrace(struct shell *shell, char **words, struct picoql_error *error) {
    const char *thread = words[0] ? words[0] : "0";
    if (!*thread || thread[strspn(thread, "0123456789")])
        return picoql_fail(error, PICOQL_ERROR_FAILED, "'%s' is no thread; give an id from `threads`", thread);
    char *sql = new_text(backtrace_sql, thread);
    struct picoql_result rows;
    bool ok = target_query(shell->printer.target, &(struct picoql_query){.sql = sql}, &rows, error);
    free(sql);
    if (!ok) return false;
    if (rows.row_count)
        ok = picoql_print_result(shell->printer.out, shell->printer.mode, &rows, error);
    else if (words[0])
        ok = picoql_fail(error, PICOQL_ERROR_FAILED, "thread %s has ended, or never began", thread);
    else
        ok = picoql_fail(error, PICOQL_ERROR_FAILED, "no thread has a stack: the program has ended, or not begun");
    picoql_result_deinit(&rows);
    return ok;
}
