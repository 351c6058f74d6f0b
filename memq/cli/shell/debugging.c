#include "memq/cli/shell/debugging.h"

#include <stdlib.h>
#include <string.h>

#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "picoql/json.h"

#define BLANKS " \t"

// The join supplies the column that an older profile lacks.
static const char backtrace_sql[] = "SELECT t.id AS thread, t.name, f.depth, f.function, f.file, f.line "
                                    "FROM (SELECT * FROM threads NATURAL LEFT JOIN (SELECT NULL AS "
                                    "stack_id)) t JOIN frames f USING (stack_id) "
                                    "WHERE %s IN (0, t.id) ORDER BY t.id, f.depth";

bool debugging_backtrace(struct shell *shell, char **words, struct picoql_error *error) {
    const char *thread = words[0] ? words[0] : "0";
    if (!*thread || thread[strspn(thread, "0123456789")])
        return picoql_fail(error, PICOQL_ERROR_FAILED, "'%s' is no thread; give an id from `threads`",
                           thread);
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
        ok = picoql_fail(error, PICOQL_ERROR_FAILED,
                         "no thread has a stack: the program has ended, or not begun");
    picoql_result_deinit(&rows);
    return ok;
}

// A target may have blanks in it, so it is the rest of the line. Quotes around it are dropped.
static json_t *target_in(const char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1])) length--;
    bool is_quoted = length > 1 && strchr("'\"", *text) && text[length - 1] == *text;
    return picoql_value_to_json(picoql_text_n(text + is_quoted, length - 2 * (size_t)is_quoted));
}

static bool take_flag(char *text, const char *flag) {
    char *found = strstr(text, flag);
    if (found) memset(found, ' ', strlen(flag));
    return found;
}

static bool send_command(struct shell *shell, const char *name, json_t *arguments,
                         struct picoql_error *error) {
    json_t *reply = target_command(shell->printer.target, name, allocated(arguments), error);
    bool has_succeeded = reply;
    const char *warning = json_string_value(json_object_get(reply, "warning"));
    if (warning) say("%s", warning);
    json_decref(reply);
    return has_succeeded;
}

bool debugging_trace(struct shell *shell, char **words, struct picoql_error *error) {
    if (!words[0])
        return target_print(shell->printer.target, &(struct picoql_query){.sql = "SELECT * FROM traces"},
                            shell->printer.out, shell->printer.mode, error);
    bool pauses = take_flag(words[0], "--pause");
    char first = words[0][strspn(words[0], BLANKS)];
    if (!first || first == '-')
        return picoql_fail(error, PICOQL_ERROR_FAILED, "usage: .trace [--pause] TARGET");
    return send_command(shell, "trace", json_pack("{so sb}", "target", target_in(words[0]), "pause", pauses),
                        error);
}

bool debugging_untrace(struct shell *shell, char **words, struct picoql_error *error) {
    return send_command(shell, "untrace",
                        words[0] ? json_pack("{so}", "target", target_in(words[0])) : json_object(), error);
}

// As one word for sh. Takes `text` over.
static char *shell_word(char *text) {
    if (*text &&
        !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=_")])
        return text;
    char *word = new_array(4 * strlen(text) + 3, 1), *end = stpcpy(word, "'");
    for (const char *each = text; *each; each++)
        end = *each == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, each, 1);
    *end = '\'';
    free(text);
    return word;
}

static const char *text_member(json_t *object, const char *name) {
    struct picoql_value value;
    return picoql_value_from_json(json_object_get(object, name), &value) && value.type == PICOQL_TEXT
               ? value.bytes
               : "";
}

bool debugging_gdb(struct shell *shell, char **words, struct picoql_error *error) {
    (void)words;
    json_t *reply = target_command(shell->printer.target, "gdb", json_object(), error);
    if (!reply) return false;
    bool is_open = json_is_true(json_object_get(reply, "is_open"));
    char *program = shell_word(new_text("%s", text_member(reply, "program")));
    char *prefix = shell_word(new_text("--vgdb-prefix=%s", text_member(reply, "prefix")));
    char *command = shell_word(new_text("target remote | vgdb %s --pid=%d%s", prefix,
                                        (int)json_integer_value(json_object_get(reply, "pid")),
                                        is_open ? "" : " --wait=3600"));
    fprintf(shell->printer.out, "gdb %s%s -ex %s\n", program, is_open ? "" : " -ex 'set remotetimeout 3600'",
            command);
    if (!is_open)
        say("the program waits in a system call, and GDB attaches when that returns; with --vgdb=yes it "
            "could now");
    free(program), free(prefix), free(command);
    json_decref(reply);
    return true;
}
