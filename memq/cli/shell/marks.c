#include "memq/cli/shell/marks.h"

#include <getopt.h>
#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/report/report.h"
#include "memq/cli/site_changes.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"

// Without a name, the latest.
static struct mark **find_mark(struct shell *shell, const char *name) {
    struct mark **link = &shell->marks;
    while (*link && name && strcmp((*link)->name, name) != 0) link = &(*link)->next;
    return link;
}

static const struct mark *need_mark(struct shell *shell, const char *name, struct picoql_error *error) {
    const struct mark *mark = *find_mark(shell, name);
    if (!mark)
        picoql_fail(error, PICOQL_ERROR_FAILED, "no such mark; set it with .mark %s", name ? name : "");
    return mark;
}

static void drop_mark(struct mark **link) {
    struct mark *mark = *link;
    *link = mark->next;
    temporary_file_remove(mark->snapshot);
    free(mark->name);
    free(mark);
}

static char *take_snapshot(struct target *target, struct picoql_error *error) {
    char *path = temporary_file("mark", error);
    if (!path || target_save_temporary(target, path, error)) return path;
    temporary_file_remove(path);
    return NULL;
}

bool marks_set(struct shell *shell, char **words, struct picoql_error *error) {
    const char *name = words[0] ? words[0] : "";
    if (strcasecmp(name, "off") == 0)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "a mark cannot be called off, which .between takes");
    char *snapshot = take_snapshot(shell->whole, error);
    if (!snapshot) return false;
    if (*find_mark(shell, name)) drop_mark(find_mark(shell, name));
    struct mark *mark = new_array(1, sizeof *mark);
    *mark = (struct mark){allocated(strdup(name)), snapshot, shell->marks};
    shell->marks = mark;
    shell->follows_mark = target_is_live(shell->whole);
    return true;
}

static bool figures_at(const struct shell *shell, const struct mark *mark, struct picoql_result *figures,
                       struct picoql_error *error) {
    struct target_options options = {.allocators = shell->whole->options.allocators};
    struct target then;
    if (!target_open(&then, mark->snapshot, &options, error)) return false;
    bool taken = site_figures_take(&then, MATCH_BY_ID, figures, error);
    target_close(&then);
    return taken;
}

bool marks_print_growth(struct shell *shell, char **words, struct picoql_error *error) {
    const struct mark *mark = need_mark(shell, words[0], error);
    struct picoql_result then = {0}, now = {0};
    bool printed =
        mark && figures_at(shell, mark, &then, error) &&
        site_figures_take(shell->whole, MATCH_BY_ID, &now, error) &&
        site_changes_print(&then, &now, SITES_GROWN, shell->printer.out, shell->printer.mode, error);
    picoql_result_deinit(&now);
    picoql_result_deinit(&then);
    return printed;
}

static void leave_period(struct shell *shell) {
    shell->printer.target = shell->whole;
    period_close(&shell->period);
}

bool marks_choose_period(struct shell *shell, char **words, struct picoql_error *error) {
    if (words[0] && !words[1] && strcasecmp(words[0], "off") == 0) {
        leave_period(shell);
        shell->follows_mark = false;
        return true;
    }
    bool has_end = words[0] && words[1];
    const struct mark *start = need_mark(shell, words[0], error);
    const struct mark *end = start && has_end ? need_mark(shell, words[1], error) : NULL;
    struct period period;
    if (!start || (has_end && !end) ||
        !period_open(&period, shell->whole, start->snapshot, end ? end->snapshot : NULL, error))
        return false;
    leave_period(shell);
    shell->period = period;
    shell->printer.target = &shell->period.target;
    return true;
}

static bool covers_latest_mark(const struct shell *shell) {
    return shell->follows_mark && !shell->period.path;
}

bool marks_report(struct shell *shell, char **words, struct picoql_error *error) {
    struct period period = {0};
    if (covers_latest_mark(shell) && !period_open(&period, shell->whole, shell->marks->snapshot, NULL, error))
        return false;
    struct report report;
    bool ok = report_gather(&report, period.path ? &period.target : shell->printer.target,
                            (const char *const *)words, error);
    if (ok) report_render_text(&report, shell->printer.out);
    report_deinit(&report);
    period_close(&period);
    return ok;
}

// The command says itself what went wrong.
bool marks_export(struct shell *shell, char **words, struct picoql_error *error) {
    char *profile = covers_latest_mark(shell) ? period_make(shell->whole, shell->marks->snapshot, error)
                                              : take_snapshot(shell->printer.target, error);
    if (!profile) return false;
    char *fixed[] = {"export", profile, "--format", words[0], "--output", words[1]};
    size_t count = 0;
    while (words[2 + count]) count++;
    char **arguments = new_array(COUNT_OF(fixed) + count + 1, sizeof *arguments);
    memcpy(arguments, fixed, sizeof fixed);
    memcpy(arguments + COUNT_OF(fixed), words + 2, count * sizeof *arguments);
    optind = 0;
    int status = command_main(&export_command, COUNT_OF(fixed) + count, arguments);
    free(arguments);
    temporary_file_remove(profile);
    return status == STATUS_OK || picoql_fail(error, PICOQL_ERROR_FAILED, "%s was not written", words[1]);
}

void marks_deinit(struct shell *shell) {
    leave_period(shell);
    while (shell->marks) drop_mark(&shell->marks);
}
