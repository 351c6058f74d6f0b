#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/cli/command.h"
#include "memq/cli/merge/merger.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/progress.h"

struct job {
    struct merger merger;
    struct output_file output;
};

static bool add_file(struct job *job, const char *path, const char *name, struct picoql_error *error) {
    char *absolute = absolute_path(path);
    bool ok = merger_add(&job->merger, absolute, name, error);
    free(absolute);
    return ok;
}

// Saving shows its own progress.
static bool add_live(struct job *job, struct target *target, const char *name, struct picoql_error *error) {
    char *snapshot = new_text("%s.live", job->output.temporary);
    progress_end();
    bool ok = target_save_temporary(target, snapshot, error);
    progress_begin("merging");
    ok = ok && add_file(job, snapshot, name, error);
    unlink(snapshot);
    free(snapshot);
    return ok;
}

static bool add(struct job *job, const char *name, struct picoql_error *error) {
    // Else a list that `find` makes would double the totals at the second run.
    if (is_same_file(name, job->output.path))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s is both an input and the output", name);
    struct target target;
    if (!target_open(&target, name, &(struct target_options){0}, error)) return false;
    bool ok = target_is_live(&target) ? add_live(job, &target, name, error)
                                      : add_file(job, target.profile, name, error);
    target_close(&target);
    return ok;
}

static bool add_lines(struct job *job, FILE *list, const char *list_name, struct picoql_error *error) {
    bool ok = true;
    for (bool is_over = false; ok && !is_over;) {
        char *text = read_through(list, '\n', list_name, error), *rest;
        if (!text) return false;
        is_over = !*text;
        for (char *name = strtok_r(text, "\r\n", &rest); ok && name; name = strtok_r(NULL, "\r\n", &rest))
            ok = !*skip_byte_order_mark(name) || add(job, skip_byte_order_mark(name), error);
        free(text);
    }
    return ok;
}

static bool add_listed(struct job *job, const char *path, struct picoql_error *error) {
    if (strcmp(path, "-") == 0) return add_lines(job, stdin, "standard input", error);
    FILE *list = fopen(path, "re");
    if (!list) return fail_on_file(error, "read", path);
    bool ok = add_lines(job, list, path, error);
    fclose(list);
    return ok;
}

static bool merge(struct job *job, char *const *names, const char *const *lists, struct picoql_error *error) {
    bool ok = merger_open(&job->merger, job->output.temporary, error);
    progress_begin("merging");
    for (; ok && *names; names++) ok = add(job, *names, error);
    for (; ok && *lists; lists++) ok = add_listed(job, *lists, error);
    progress_end();
    if (ok && !job->merger.count) ok = picoql_fail(error, PICOQL_ERROR_FAILED, "the list names no profile");
    ok = ok && merger_finish(&job->merger, error);
    merger_close(&job->merger);
    return ok;
}

static bool merge_into(const char *path, char *const *names, const char *const *lists,
                       struct picoql_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot write %s: it is not a regular file", path);
    struct job job;
    if (!output_profile_open(&job.output, path, error)) return false;
    return output_file_finish(&job.output, merge(&job, names, lists, error), error);
}

static int run(const struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path) return usage_error(invocation->command, "-o FILE is missing");
    if (!invocation->operand_count && !option_value(invocation, "from"))
        return usage_error(invocation->command, "name the profiles to merge");
    const char **lists = option_values(invocation, "from");
    struct picoql_error error;
    bool ok = merge_into(path, invocation->operands, lists, &error);
    free(lists);
    return ok ? STATUS_OK : say_error(&error);
}

const struct command merge_command = {
    .name = "merge",
    .summary = "Add up the profiles of many processes in one",
    .usage = "-o FILE [--from FILE] TARGET...",
    .description =
        "Writes a profile whose tables hold the totals, with sites matched by fingerprint. `processes`\n"
        "has a row for each run, and `process_sites`, `process_functions` and the like have each one's\n"
        "part. Peaks do not add up, and are NULL in totals. Merged profiles can be merged again.",
    .options = OPTIONS(
        OPTION("output", "FILE", "The profile to write", .letter = 'o'),
        OPTION("from", "FILE", "Merge the targets in this file too, one on each line; - is standard input")),
    .examples = "  memq merge -o job.memq rank.*.memq\n"
                "  find build -name 'memq.out.*' | memq merge -o tests.memq --from -\n",
    .max_operands = INT_MAX,
    .run = run,
};
