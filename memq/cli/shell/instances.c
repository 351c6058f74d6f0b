#include "memq/cli/shell/instances.h"

#include <ctype.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/memory.h"
#include "memq/client/messages.h"

enum { ROWS_ON_A_TERMINAL = 20 };

// `cart` for `class shop::Cart<int>`.
static char *bare_name(const char *type) {
    const char *place = strstr(type, " at "), *end = type + strcspn(type, "<");
    if (place && place < end) end = place;
    while (end > type && !isalnum((unsigned char)end[-1])) end--;
    const char *start = end;
    while (start > type && (isalnum((unsigned char)start[-1]) || start[-1] == '_')) start--;
    char *name = isalpha((unsigned char)*start) || *start == '_' ? allocated(strndup(start, end - start))
                                                                 : new_text("type");
    for (char *letter = name; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    return name;
}

// Takes over `sql`, which is from sqlite3_mprintf. `*number` is its first value, or -1 without rows.
static bool ask(struct target *target, char *sql, int64_t *number, struct picoql_error *error) {
    struct picoql_result result;
    bool ok = target_query(target, &(struct picoql_query){.sql = allocated(sql)}, &result, error);
    *number = ok && result.row_count ? result.values->integer : -1;
    if (ok) picoql_result_deinit(&result);
    sqlite3_free(sql);
    return ok;
}

// A table that an earlier command made for the type is used again. No other name is hidden or replaced.
static char *make_table(struct target *target, const char *type, struct picoql_error *error) {
    char *bare = bare_name(type), *name = NULL;
    bool ok = true;
    for (int64_t number = 1, is_ours = 0; ok && !is_ours; number++) {
        free(name);
        name = number > 1 ? new_text("%s%d", bare, (int)number) : allocated(strdup(bare));
        if (sqlite3_keyword_check(name, (int)strlen(name))) continue;
        ok = ask(target,
                 sqlite3_mprintf(
                     "SELECT instr(sql, 'instances(' || quote(%Q) || ')') FROM temp.sqlite_schema"
                     " WHERE name = %Q COLLATE NOCASE UNION ALL SELECT 0 FROM main._tables WHERE name = %Q",
                     type, name, name),
                 &is_ours, error);
        if (ok && is_ours < 0)
            ok = ask(target, sqlite3_mprintf("CREATE VIRTUAL TABLE temp.%s USING instances(%Q)", name, type),
                     &is_ours, error);
    }
    free(bare);
    if (!ok) free(name);
    return ok ? name : NULL;
}

bool instances_command(struct shell *shell, char **words, struct picoql_error *error) {
    const char *given = words[0];
    size_t length = strlen(given);
    bool is_quoted = length > 1 && strchr("'\"", *given) && given[length - 1] == *given;
    char *type = allocated(strndup(given + is_quoted, length - 2 * is_quoted));
    char *name = make_table(shell->printer.target, type, error);
    free(type);
    if (!name) return false;
    int64_t count;
    bool ok = ask(shell->printer.target, sqlite3_mprintf("SELECT count(*) FROM %s", name), &count, error);
    bool is_cut = count > ROWS_ON_A_TERMINAL && isatty(fileno(shell->printer.out));
    char *query = new_text("SELECT * FROM %s LIMIT %d", name, is_cut ? ROWS_ON_A_TERMINAL : -1);
    ok = ok && target_print(shell->printer.target, &(struct picoql_query){.sql = query}, shell->printer.out,
                            shell->printer.mode, error);
    fflush(shell->printer.out);
    if (ok)
        say("the table `%s` has %s %lld instance%s", name, is_cut ? "all" : "the", (long long)count,
            count == 1 ? "" : "s");
    free(query);
    free(name);
    return ok;
}
