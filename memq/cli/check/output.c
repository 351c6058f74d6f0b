// A check's results for people, and as JUnit XML for CI servers.
#include <stdlib.h>

#include "memq/cli/check/check.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"

// The caller frees the text.
static char *describe(const struct rule *rule) {
    const struct outcome *outcome = &rule->outcome;
    if (rule->name)
        return new_text("%s:%d: rule %s: %s", rule->file, outcome->line, rule->name, outcome->message);
    if (outcome->line) return new_text("%s:%d: %s", rule->file, outcome->line, outcome->message);
    return new_text("%s: %s", rule->file, outcome->message);
}

// GitHub shows a failed step's annotations, and the rest only in its log.
static void tell_error(const struct check *check, const struct rule *rule, const char *description,
                       const char *message) {
    say_lines(description);
    if (check->form == ANNOTATE_GITHUB) annotate_outcome(stdout, check->form, rule, message);
}

// An error is told on standard error, and what stopped all the rules only once.
static void print_rule(const struct check *check, const struct rule *rule) {
    static const char *const labels[VERDICT_COUNT] = {"ok", "FAIL", "ERROR", "skip"};
    const struct outcome *outcome = &rule->outcome;
    char *description = outcome->message ? describe(rule) : NULL;
    bool is_printed_here = description && outcome->verdict != VERDICT_ERROR;
    printf("%-6s", labels[outcome->verdict]);
    write_printable(stdout, is_printed_here ? description : rule->name ? rule->name : rule->file, "");
    putchar('\n');
    if (outcome->rows) fputs(outcome->rows, stdout);
    if (description && !is_printed_here && (!check->fatal_error || rule->fault.message))
        tell_error(check, rule, description, outcome->message);
    free(description);
}

void check_print(const struct check *check) {
    say_lines(check->notes);
    if (check->fatal_error) tell_error(check, NULL, check->fatal_error, check->fatal_error);
    for (size_t i = 0; i < check->rules.count; i++)
        if (check_is_result(&check->rules.items[i])) print_rule(check, &check->rules.items[i]);
    const struct verdict_counts counts = check_count_verdicts(check);
    printf("%zu passed, %zu failed, %zu in error, %zu skipped\n", counts.of[VERDICT_PASS],
           counts.of[VERDICT_FAIL], counts.of[VERDICT_ERROR], counts.of[VERDICT_SKIP]);
}

// Every printable character is one that XML 1.0 has.
static void write_escaped(FILE *out, const char *before, const char *text, const char *after) {
    char *lines = printable_lines(text);
    fputs(before, out);
    for (const char *each = lines; *each; each++) {
        if (strchr("<>&\"\n", *each))
            fprintf(out, "&#%d;", *each);
        else
            fputc(*each, out);
    }
    fputs(after, out);
    free(lines);
}

static void write_case(FILE *out, const char *file, const char *name, const struct outcome *outcome,
                       const char *description) {
    static const char *const elements[VERDICT_COUNT] = {NULL, "failure", "error", "skipped"};
    write_escaped(out, "    <testcase classname=\"", file, "\"");
    write_escaped(out, " name=\"", name, description ? "\">\n" : "\"/>\n");
    if (!description) return;
    fprintf(out, "      <%s", elements[outcome->verdict]);
    write_escaped(out, " message=\"", outcome->message, "\">");
    write_escaped(out, "", description, "\n");
    if (outcome->rows) write_escaped(out, "", outcome->rows, "");
    fprintf(out, "</%s>\n    </testcase>\n", elements[outcome->verdict]);
}

void check_write_junit(const struct check *check, FILE *out) {
    struct verdict_counts counts = check_count_verdicts(check);
    // There may be no rule left to carry the error.
    bool needs_own_case = check->fatal_error && !counts.of[VERDICT_ERROR];
    counts.of[VERDICT_ERROR] += needs_own_case;
    fprintf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"memq check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
        counts.of[VERDICT_PASS] + counts.of[VERDICT_FAIL] + counts.of[VERDICT_ERROR] +
            counts.of[VERDICT_SKIP],
        counts.of[VERDICT_FAIL], counts.of[VERDICT_ERROR], counts.of[VERDICT_SKIP]);
    if (needs_own_case)
        write_case(out, "memq", "check",
                   &(struct outcome){.verdict = VERDICT_ERROR, .message = check->fatal_error},
                   check->fatal_error);
    for (size_t i = 0; i < check->rules.count; i++) {
        const struct rule *rule = &check->rules.items[i];
        char *description = rule->outcome.message ? describe(rule) : NULL;
        if (check_is_result(rule))
            write_case(out, rule->file, rule->name ? rule->name : "(file)", &rule->outcome, description);
        free(description);
    }
    fputs("  </testsuite>\n</testsuites>\n", out);
}
