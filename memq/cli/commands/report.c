#include "memq/cli/report/report.h"

#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/web_program.h"
#include "memq/client/files.h"

static bool write_report(const struct report *report, const struct report_format *format, const char *path,
                         struct picoql_error *error) {
    struct output_file file = {.stream = stdout};
    if (path && !output_file_open(&file, path, error)) return false;
    format->render(report, file.stream);
    return !path || output_file_commit(&file, error);
}

static int run(const struct invocation *invocation) {
    const char *format_name = option_value(invocation, "format");
    if (strcmp(format_name, "html") == 0) return web_program_run(invocation);
    const struct report_format *format = report_formats;
    while (strcmp(format->name, format_name) != 0) format++;
    if (option_value(invocation, "no-source") || option_value(invocation, "source-map"))
        return usage_error(&report_command, "--no-source and --source-map apply only to --format=html");

    struct target target;
    struct picoql_error error;
    if (!target_open(&target, invocation->operands[0], &invocation->target, &error)) return say_error(&error);
    const char **extra_sections = option_values(invocation, "section");
    struct report report;
    bool gathered = report_gather(&report, &target, extra_sections, &error);
    free(extra_sections);
    target_close(&target);
    bool written = gathered && write_report(&report, format, option_value(invocation, "output"), &error);
    report_deinit(&report);
    return written ? STATUS_OK : say_error(&error);
}

const struct command report_command = {
    .name = "report",
    .summary = "Print findings, peak, leaks, waste and hot code",
    .usage = "[OPTION...] TARGET",
    .description = "Prints a page about one instant of the program: its totals, what to change, and why.",
    .options = OPTIONS(
        OPTION_WORD("format", "text, markdown, json, html", "The page's format", .default_value = "text"),
        OPTION("output", "FILE", "Write there, whole or not at all", .letter = 'o'),
        OPTION("section", "FILE", "Add a script of your own as a section", .repeats = true),
        OPTION("no-source", NULL, "Leave source files out of an HTML report"), SOURCE_MAP_OPTION,
        SINCE_OPTION),
    .examples = "  memq report memq.out.4242\n"
                "  memq report new.memq --baseline=main.memq --format=markdown\n"
                "  memq report 4242 --section mine.sql -o now.txt\n",
    .min_operands = 1,
    .max_operands = 1,
    .queries = true,
    .run = run,
};
