// The Trace Event Format, which Perfetto opens: JSON events, timed in microseconds.
// Where time is in instructions, each is written as a nanosecond.
#include <inttypes.h>

#include "memq/cli/export/export.h"
#include "memq/cli/printable.h"

enum { PROCESS, EVENTS };
enum { PID, COMMAND, PHASE_TRACK };
enum { TYPE, NAME, AT, DURATION, ARGUMENTS };

static void write_time(FILE *out, const char *member, struct picoql_value time) {
    if (time.type != PICOQL_INTEGER) return;
    fprintf(out, ",\"%s\":%" PRId64 ".%03" PRId64, member, time.integer / 1000, time.integer % 1000);
}

static void begin_event(FILE *out, const char *type, int64_t pid, const char *name) {
    fprintf(out, "{\"ph\":\"%s\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":", type, pid, pid);
    write_json_name(out, name);
}

static void write_track_name(FILE *out, int64_t pid, const char *kind, const char *name) {
    begin_event(out, "M", pid, kind);
    fputs(",\"args\":{\"name\":", out);
    write_json_name(out, name);
    fputs("}}", out);
}

bool export_perfetto(struct export_job *job, FILE *out, struct picoql_error *error) {
    if (!export_gather(job, (const char *[]){export_sql("perfetto"), NULL}, error)) return false;
    const struct picoql_value *process = job->results[PROCESS].values;
    int64_t pid = integer_of(process[PID]);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
    write_track_name(out, pid, "process_name", text_of(process[COMMAND]));
    fputs(",\n", out);
    write_track_name(out, pid, "thread_name", text_of(process[PHASE_TRACK]));
    for (size_t i = 0; i < job->results[EVENTS].row_count; i++) {
        const struct picoql_value *row = picoql_result_row(&job->results[EVENTS], i);
        fputs(",\n", out);
        begin_event(out, row[TYPE].bytes, pid, text_of(row[NAME]));
        write_time(out, "ts", row[AT]);
        write_time(out, "dur", row[DURATION]);
        fprintf(out, ",\"args\":%s}", row[ARGUMENTS].bytes);
    }
    fputs("\n]}\n", out);
    return true;
}
