#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "memq/cli/interval.h"
#include "memq/cli/shell/catalog.h"
#include "memq/cli/shell/debugging.h"
#include "memq/cli/shell/instances.h"
#include "memq/cli/shell/marks.h"
#include "memq/client/memory.h"
#include "memq/common/sql_functions.h"

enum { MAX_READ_DEPTH = 16 };

static bool help(struct shell *shell, char **words, struct picoql_error *error) {
    FILE *out = shell->printer.out;
    const char *prefix = words[0] ? words[0] + (*words[0] == '.') : "";
    int width = 0;
    for (const struct dot_command *each = shell_commands; each->name; each++) {
        if (strncmp(each->name, prefix, strlen(prefix)) != 0) continue;
        width = fprintf(out, ".%s %s", each->name, each->usage);
        fprintf(out, "%*s%s\n", 29 - width, "", each->doc);
    }
    if (words[0])
        return width || picoql_fail(error, PICOQL_ERROR_FAILED, "unknown command .%s; see .help", prefix);
    fputs("\nSQL ends with a semicolon. Besides SQLite's functions, it has:\n", out);
    for (const struct sql_function *each = sql_functions; each->name; each++) {
        width = fprintf(out, "%s(%s)", each->name, each->parameters);
        fprintf(out, "%*s%s\n", 29 - width, "", each->doc);
    }
    return true;
}

static bool quit(struct shell *shell, char **words, struct picoql_error *error) {
    (void)words, (void)error;
    return shell->done = true;
}

static bool tables(struct shell *shell, char **words, struct picoql_error *error) {
    return catalog_print_tables(shell->printer.target, words[0], shell->printer.out, error);
}

static bool schema(struct shell *shell, char **words, struct picoql_error *error) {
    return catalog_print_schema(shell->printer.target, words[0], shell->printer.out, error);
}

static bool mode(struct shell *shell, char **words, struct picoql_error *error) {
    if (!words[0]) return puts(picoql_mode_name(shell->printer.mode)) >= 0;
    return picoql_mode_parse(words[0], &shell->printer.mode) ||
           picoql_fail(error, PICOQL_ERROR_FAILED, "unknown mode '%s'; see .help mode", words[0]);
}

static bool read_switch(const char *command, const char *word, bool *on, struct picoql_error *error) {
    if (strcasecmp(word, "on") != 0 && strcasecmp(word, "off") != 0)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "usage: .%s on|off", command);
    *on = strcasecmp(word, "on") == 0;
    return true;
}

static bool timer(struct shell *shell, char **words, struct picoql_error *error) {
    return read_switch("timer", words[0], &shell->printer.timer, error);
}

static bool collect(struct shell *shell, char **words, struct picoql_error *error) {
    bool on = false;
    return read_switch("collect", words[0], &on, error) && target_collect(shell->whole, on, error);
}

static bool output(struct shell *shell, char **words, struct picoql_error *error) {
    return shell_redirect(shell, words[0] && strcmp(words[0], "stdout") != 0 ? words[0] : NULL, error);
}

static bool once(struct shell *shell, char **words, struct picoql_error *error) {
    return shell->output_once = shell_redirect(shell, words[0], error);
}

static bool read_file(struct shell *shell, char **words, struct picoql_error *error) {
    if (shell->read_depth == MAX_READ_DEPTH)
        return picoql_fail(error, PICOQL_ERROR_LIMIT, ".read is nested more than %d deep", MAX_READ_DEPTH);
    FILE *stream = fopen(words[0], "re");
    if (!stream) return fail_on_file(error, "read", words[0]);
    shell->read_depth++;
    int status = shell_read(shell, stream, words[0], true);
    shell->read_depth--;
    fclose(stream);
    return status == STATUS_OK;
}

static bool pause_program(struct shell *shell, char **words, struct picoql_error *error) {
    (void)words;
    return target_pause(shell->whole, false, error);
}

static bool resume_program(struct shell *shell, char **words, struct picoql_error *error) {
    (void)words;
    return target_resume(shell->whole, error);
}

static bool save(struct shell *shell, char **words, struct picoql_error *error) {
    return target_save(shell->printer.target, words[0], error);
}

static bool scripts(struct shell *shell, char **words, struct picoql_error *error) {
    if (!words[0]) return script_print_list(shell->printer.out, error);
    struct script script;
    if (!script_load(&script, sql_scripts_files, words[0], error)) return false;
    fputs(script.source.text, shell->printer.out);
    script_deinit(&script);
    return true;
}

static bool run_script(struct shell *shell, char **words, struct picoql_error *error) {
    struct script script;
    if (!script_load(&script, sql_scripts_files, words[0], error)) return false;
    bool ok = script_bind(&script, words + 1, error) && print_script(&shell->printer, &script) == STATUS_OK;
    script_deinit(&script);
    return ok;
}

static void print_time(FILE *out) {
    char text[16];
    struct tm local;
    if (strftime(text, sizeof text, "%T", localtime_r(&(time_t){time(NULL)}, &local)))
        fprintf(out, "-- %s\n", text);
}

static bool watch(struct shell *shell, char **words, struct picoql_error *error) {
    double seconds;
    if (!interval_parse(words[0], &seconds, error)) return false;
    while (!shell->interrupted) {
        if (isatty(fileno(shell->printer.out))) print_time(shell->printer.out);
        if (print_statements(&shell->printer, &(struct source){.text = words[1]}) != STATUS_OK) return false;
        if (fflush(shell->printer.out) != 0 || !target_is_live(shell->printer.target)) break;
        if (!shell->interrupted) interval_sleep(seconds);
    }
    return true;
}

const struct dot_command shell_commands[] = {
    {"tables", "[PATTERN]", "List the tables", 0, 1, .run = tables},
    {"schema", "[PATTERN]", "Show tables' columns, each with its meaning", 0, 1, .run = schema},
    {"instances", "TYPE", "Make a table of a type's live instances, and show it", 1, 1, true,
     instances_command},
    {"scripts", "[NAME]", "List the canned scripts, or show one", 0, 1, .run = scripts},
    {"run", "NAME [PARAM=VALUE...]", "Run a canned script or a file", 1, SIZE_MAX, .run = run_script},
    {"report", "[FILE...]", "Print the report, with any sections of your own", 0, SIZE_MAX,
     .run = marks_report},
    {"export", "FORMAT FILE [ARG...]", "Write a file, with any options of `memq export`", 2, SIZE_MAX,
     .run = marks_export},
    {"mark", "[NAME]", "Keep this moment; .report and .export then start at it", 0, 1, .run = marks_set},
    {"since", "[NAME]", "Show the sites that grew since that mark, or the latest", 0, 1,
     .run = marks_print_growth},
    {"between", "[MARK [MARK]]|off", "Query only the time from a mark to another, or to now", 0, 2,
     .run = marks_choose_period},
    {"watch", "SECONDS SQL", "Repeat a query until Ctrl-C or the program's end", 2, 2, true, watch},
    {"pause", "", "Hold the program, until .resume or the shell's end", .run = pause_program},
    {"resume", "", "Let the program go on", .run = resume_program},
    {"collect", "on|off", "Turn the counting of reads and writes on or off", 1, 1, .run = collect},
    {"bt", "[THREAD]", "Show where each thread stands, or one", 0, 1, .run = debugging_backtrace},
    {"trace", "[--pause] [TARGET]", "Record the writes to a global, TYPE.FIELD or ADDRESS+SIZE", 0, 1, true,
     debugging_trace},
    {"untrace", "[TARGET]", "End that trace, or all", 0, 1, true, debugging_untrace},
    {"gdb", "", "Print the command that attaches GDB", .run = debugging_gdb},
    {"save", "FILE", "Save a snapshot as a profile", 1, 1, .run = save},
    {"mode", "[MODE]", "Print rows as box, csv, json, markdown, line or list", 0, 1, .run = mode},
    {"output", "[FILE]", "Send results to a file, or back to the terminal", 0, 1, .run = output},
    {"once", "FILE", "Send the next result to a file", 1, 1, .run = once},
    {"read", "FILE", "Run the SQL and commands in a file", 1, 1, .run = read_file},
    {"timer", "on|off", "Show how long each statement takes", 1, 1, .run = timer},
    {"help", "[COMMAND]", "Show this list", 0, 1, .run = help},
    {"quit", "", "Leave the shell; so does Ctrl-D", .run = quit},
    {"exit", "", "The same", .run = quit},
    {0},
};
