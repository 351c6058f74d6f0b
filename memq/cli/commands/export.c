#include "memq/cli/export/export.h"

#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/command.h"
#include "memq/cli/readable.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"

#define FORMATS "callgrind, csv, dhat, dot, folded, massif, perfetto, pprof"
#define METRICS                                                                                              \
    "allocated_bytes, allocs, frees, live_bytes, live_objects, bytes_at_peak, leaked_bytes, reads, writes, " \
    "read_bytes, written_bytes, unwritten_bytes, untouched_bytes, unread_bytes, temporary_allocs, "          \
    "reallocs, realloc_copied_bytes, instructions"
#define METRICS_OF_CALLS "instructions, allocated_bytes, allocs, reads, writes, read_bytes, written_bytes"

struct format {
    const char *name;
    bool (*write)(struct export_job *job, FILE *out, struct picoql_error *error);
    const char *options;  // Those that it takes.
    bool is_binary;
};

static const struct format formats[] = {
    {"callgrind", export_callgrind, "", false},
    {"csv", export_csv, "table, alloc-fn", false},
    {"dhat", export_dhat, "", false},
    {"dot", export_dot, "graph, limit, min-percent, alloc-fn", false},
    {"folded", export_folded, "metric, stacks, alloc-fn", false},
    {"massif", export_massif, "min-percent, alloc-fn", false},
    {"perfetto", export_perfetto, "alloc-fn", false},
    {"pprof", export_pprof, "stacks, alloc-fn", true},
};

static int read_limits(const struct invocation *invocation, struct export_job *job) {
    if (!option_count(invocation, "limit", &job->limit) || !job->limit)
        return usage_error(&export_command, "--limit takes a whole number from 1 up, not '%s'",
                           option_value(invocation, "limit"));
    const char *percent = option_value(invocation, "min-percent");
    char *end;
    job->min_percent = strtod(percent, &end);
    if (end == percent || *end || !(job->min_percent >= 0 && job->min_percent <= 100))
        return usage_error(&export_command, "--min-percent takes a number from 0 to 100, not '%s'", percent);
    return STATUS_OK;
}

// Instructions have no site, and are what to count in calls unless another metric is named.
static int read_stacks(const struct invocation *invocation, struct export_job *job) {
    bool counts_instructions = !strcmp(job->metric, "instructions");
    job->follows_calls = option_is_given(invocation, "stacks")
                             ? !strcmp(option_value(invocation, "stacks"), "calls")
                             : counts_instructions;
    if (job->follows_calls && !option_is_given(invocation, "metric")) job->metric = "instructions";
    if (job->follows_calls && !is_listed(job->metric, METRICS_OF_CALLS))
        return usage_error(&export_command, "--stacks=calls has no %s; there are " METRICS_OF_CALLS,
                           job->metric);
    if (counts_instructions && !job->follows_calls)
        return usage_error(&export_command, "--metric=instructions needs --stacks=calls");
    return STATUS_OK;
}

static int read_options(const struct invocation *invocation, const struct format *format,
                        struct export_job *job) {
    FOR_EACH_OPTION (option, export_command.options)
        if (option_is_given(invocation, option->name) &&
            !is_listed(option->name, "format, output, since, baseline") &&
            !is_listed(option->name, format->options))
            return usage_error(&export_command, "--%s does not apply to --format=%s", option->name,
                               format->name);
    job->table = option_value(invocation, "table");
    job->metric = option_value(invocation, "metric");
    job->graph = option_value(invocation, "graph");
    int status = read_stacks(invocation, job);
    return status == STATUS_OK ? read_limits(invocation, job) : status;
}

static bool wants_folder(const struct invocation *invocation, const struct format *format, const char *path) {
    const char *extension = strrchr(path, '.');
    return format->write == export_csv && !option_is_given(invocation, "table") &&
           !(extension && strcasecmp(extension, ".csv") == 0);
}

static bool write_output(const struct invocation *invocation, const struct format *format,
                         struct export_job *job, struct picoql_error *error) {
    const char *path = option_value(invocation, "output");
    if (!path) return format->write(job, stdout, error);
    if (wants_folder(invocation, format, path)) return export_csv_folder(job, path, error);
    struct output_file file;
    if (!output_file_open(&file, path, error)) return false;
    return output_file_finish(&file, format->write(job, file.stream, error), error);
}

static int run(const struct invocation *invocation) {
    const char *name = option_value(invocation, "format");
    if (!name) return usage_error(&export_command, "--format is missing; there are " FORMATS);
    const struct format *format = formats;
    while (strcmp(format->name, name) != 0) format++;
    struct export_job job = {0};
    int status = read_options(invocation, format, &job);
    if (status != STATUS_OK) return status;
    if (format->is_binary && !option_value(invocation, "output") && isatty(STDOUT_FILENO))
        return usage_error(&export_command, "%s is binary; give -o FILE, or redirect the output", name);

    struct picoql_error error;
    if (!target_open(&job.target, invocation->operands[0], &invocation->target, &error))
        return say_error(&error);
    bool written = export_say_gaps(&job, &error) && write_output(invocation, format, &job, &error);
    status = written ? STATUS_OK : say_error(&error);
    export_free_results(&job);
    target_close(&job.target);
    return status;
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a file for KCachegrind, pprof, Perfetto or another viewer",
    .usage = "--format=FORMAT [OPTION...] TARGET",
    .description = "Writes one instant of the program in another tool's format.",
    .options = OPTIONS(
        OPTION_WORD("format", FORMATS, "The file's format"),
        OPTION("output", "FILE", "Write there, whole or not at all; for csv, a folder gets every table",
               .letter = 'o'),
        OPTION_WORD("metric", METRICS, "folded: what to count", .default_value = "allocated_bytes"),
        OPTION_WORD("stacks", "sites, calls",
                    "folded, pprof: count where blocks were allocated, or where code ran",
                    .default_value = "sites"),
        OPTION_WORD("graph", "calls, flow, loops", "dot: what to draw", .default_value = "calls"),
        OPTION("limit", "N", "dot: the most nodes to draw", .default_value = "40"),
        OPTION("min-percent", "P", "dot, massif: prune what has a smaller share", .default_value = "0.1"),
        OPTION("table", "NAME", "csv: the table to write", .default_value = "sites"), ALLOC_FN_OPTION,
        SINCE_OPTION, OPTION("baseline", "FILE", "The same")),
    .examples = "  memq export memq.out.4242 --format=callgrind -o callgrind.out.4242\n"
                "  memq export 4242 --format=folded --metric=live_bytes | flamegraph.pl > live.svg\n"
                "  memq export memq.out.4242 --format=pprof --stacks=calls -o calls.pb.gz\n"
                "  memq export memq.out.4242 --format=dot --graph=flow | dot -Tsvg > flow.svg\n"
                "  memq export memq.out.4242 --format=csv -o tables\n",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
