#include "memq/cli/check/check.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"

static int list_ready_rules(void) {
    for (const struct sql_file *file = sql_rules_files; file->name; file++) {
        const char *purpose = file->text + strlen("-- ");
        if (*file->name != '_') printf("%-20s%.*s\n", file->name, (int)strcspn(purpose, "\n"), purpose);
    }
    return STATUS_OK;
}

static int show_ready_rule(const char *name) {
    const struct sql_file *file = rules_find_ready(name);
    if (!file) return usage_error(&check_command, "no ready rule is named '%s'", name);
    fputs(file->text, stdout);
    return STATUS_OK;
}

static bool prepare(struct check *check, const struct invocation *invocation, struct picoql_error *error) {
    if (!rules_load(&check->rules, invocation->operands + 1, error)) return false;
    for (const char *const *kind = check->allowed; *kind; kind++)
        if (!check_is_kind(*kind))
            return picoql_fail(error, PICOQL_ERROR_FAILED,
                               "--allow takes no '%s'; an error names its own kind", *kind);
    return option_count(invocation, "limit", &check->most_rows) ||
           picoql_fail(error, PICOQL_ERROR_FAILED, "--limit takes a whole number, not '%s'",
                       option_value(invocation, "limit"));
}

static bool write_junit(const struct check *check, const char *path, struct picoql_error *error) {
    struct output_file file;
    if (!output_file_open(&file, path, error)) return false;
    check_write_junit(check, file.stream);
    return output_file_commit(&file, error);
}

static int check_and_print(struct check *check, const struct invocation *invocation) {
    struct picoql_error error;
    if (!prepare(check, invocation, &error)) {
        check_abandon(check, error.message);
        return usage_error(&check_command, "%s", error.message);
    }
    check_run(check, invocation->operands[0], &invocation->target);
    check_print(check);
    struct verdict_counts counts = check_count_verdicts(check);
    if (check->fatal_error || counts.of[VERDICT_ERROR]) return STATUS_ERROR;
    return counts.of[VERDICT_FAIL] ? STATUS_CHECK_FAILED : STATUS_OK;
}

static enum annotation_form form_named(const char *word) {
    return !word ? ANNOTATE_NONE : strcmp(word, "github") == 0 ? ANNOTATE_GITHUB : ANNOTATE_COMPILER;
}

static int run(const struct invocation *invocation) {
    const char *shown = option_value(invocation, "show"), *junit = option_value(invocation, "junit");
    bool is_about_ready_rules = shown || option_value(invocation, "list");
    if (is_about_ready_rules && invocation->operand_count)
        return usage_error(&check_command, "--list and --show take no target");
    if (is_about_ready_rules) return shown ? show_ready_rule(shown) : list_ready_rules();
    if (!invocation->operand_count) return usage_error(&check_command, "name a target and rules");

    // A reader that leaves early must cost neither the status nor the XML.
    signal(SIGPIPE, SIG_IGN);
    const char **allowed = option_values(invocation, "allow");
    struct check check = {.allowed = allowed, .form = form_named(option_value(invocation, "annotate"))};
    int status = check_and_print(&check, invocation);
    struct picoql_error error;
    if (junit && !write_junit(&check, junit, &error)) {
        say("%s", error.message);
        status = STATUS_ERROR;
    }
    check_deinit(&check);
    free(allowed);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "Fail when a profile breaks rules written in SQL",
    .usage = "[OPTION...] TARGET RULES... [PARAMETER=VALUE...]",
    .description =
        "RULES is a ready rule, or a file in which each line `-- rule: NAME` heads a query. Rows are\n"
        "violations, and the status is then 1. It is 3 if a rule could not be judged.",
    .options = OPTIONS(
        OPTION("junit", "FILE", "Also write the results there as JUnit XML"),
        OPTION_WORD("annotate", "compiler, github", "Print each violation as an error at its file and line"),
        OPTION("allow", "KIND", "Let that kind of error go; each error names its kind", .repeats = true),
        OPTION("limit", "N", "Print up to N violations of a rule", .default_value = "20"),
        OPTION("list", NULL, "List the ready rules"),
        OPTION("show", "NAME", "Print a ready rule, with its parameters' meanings")),
    .examples = "  memq check memq.out.4242 no_leaks peak_budget max_bytes=64e6\n"
                "  memq check new.memq no_growth max_percent=5 --baseline=main.memq\n"
                "  memq check new.memq rules.sql --junit=memory.xml --annotate=github\n",
    .max_operands = INT_MAX,
    .queries = true,
    .run = run,
};
