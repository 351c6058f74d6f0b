// DHAT's JSON, version 2, as Valgrind's dh_view.html reads it: a "program point" for each heap site, whose
// "fs" are positions in the frame table, "ftbl". The queries name their columns as the format does.
#include <inttypes.h>
#include <stdlib.h>

#include "memq/cli/export/counters.h"
#include "memq/cli/export/stacks.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"

enum { FRAMES, SITES, PROCESS, SITE_LIFETIMES, PROCESS_LIFETIMES };
enum { READ_BYTES = 3 };  // A column of SITES.

static void write_members(FILE *out, const struct picoql_result *rows, size_t position, int first_column) {
    const struct picoql_value *row = picoql_result_row(rows, position);
    for (int i = first_column; i < rows->column_count; i++) {
        if (row[i].type == PICOQL_NULL && first_column) continue;
        fprintf(out, "\"%s\":", rows->names[i]);
        if (row[i].type == PICOQL_INTEGER)
            fprintf(out, "%" PRId64, row[i].integer);
        else if (row[i].type == PICOQL_REAL)
            fprintf(out, "%.0f", row[i].real);
        else
            write_json_name(out, text_of(row[i]));
        fputc(',', out);
    }
}

// The viewer refuses two points with one stack, which sites have if they differ only above `main`. Unknown
// frames, the last of the table, then set them apart.
static void write_padding(FILE *out, json_t *seen, const char *frame_ids, size_t unknown_frame) {
    json_t *repeats = counter_of(seen, frame_ids ? frame_ids : "");
    for (json_int_t i = 0; i < json_integer_value(repeats); i++) fprintf(out, ",%zu", unknown_frame);
    json_integer_set(repeats, json_integer_value(repeats) + 1);
}

static void write_points(FILE *out, const struct export_job *job, const struct call_stacks *stacks,
                         bool has_lifetimes) {
    json_t *seen = allocated(json_object());
    for (size_t i = 0; i < stacks->count; i++) {
        fputs(i ? ",\n{" : "\n{", out);
        write_members(out, &job->results[SITES], i, 1);
        if (has_lifetimes) write_members(out, &job->results[SITE_LIFETIMES], i, 0);
        for (size_t depth = 0; depth < stacks->items[i].depth; depth++)
            fprintf(out, "%s%zu", depth ? "," : "\"fs\":[", stacks->items[i].frames[depth] + 1);
        write_padding(out, seen, text_of(*picoql_result_row(&job->results[SITES], i)), stacks->frame_count);
        fputs("]}", out);
    }
    json_decref(seen);
}

static void write_frames(FILE *out, const struct call_stacks *stacks) {
    fputs("\"[root]\"", out);
    for (size_t i = 0; i < stacks->frame_count; i++) {
        char *description = frame_description(&stacks->frames[i]);
        fputs(",\n", out);
        write_json_name(out, description);
        free(description);
    }
}

bool export_dhat(struct export_job *job, FILE *out, struct picoql_error *error) {
    bool has_lifetimes;
    if (!export_has_table(job, "objects", &has_lifetimes, error)) return false;
    const char *scripts[] = {export_sql("frames"), export_sql("dhat"),
                             has_lifetimes ? export_sql("dhat_lifetimes") : NULL, NULL};
    if (!export_gather(job, scripts, error)) return false;

    struct call_stacks stacks;
    call_stacks_init(&stacks, job);
    fputc('{', out);
    write_members(out, &job->results[PROCESS], 0, 0);
    if (has_lifetimes) write_members(out, &job->results[PROCESS_LIFETIMES], 0, 0);
    fprintf(out, "\"bklt\":%s,\"bkacc\":%s,\n\"pps\":[", has_lifetimes ? "true" : "false",
            column_has_null(&job->results[SITES], READ_BYTES) ? "false" : "true");
    write_points(out, job, &stacks, has_lifetimes);
    fputs("],\n\"ftbl\":[", out);
    write_frames(out, &stacks);
    fputs("]}\n", out);
    call_stacks_deinit(&stacks);
    return true;
}
