// The shape is in docs/reference/reports.md. Rows are as `memq sql --json` prints them.
#include "memq/cli/printable.h"
#include "memq/cli/report/report.h"

enum { SHAPE_VERSION = 1 };

void report_render_json(const struct report *report, FILE *out) {
    fprintf(out, "{\"memq_report\":%d,\"sections\":[", SHAPE_VERSION);
    for (size_t i = 0; i < report->count; i++) {
        const struct report_section *section = &report->sections[i];
        fputs(i ? ",\n{\"name\":" : "\n{\"name\":", out);
        write_json_name(out, section->script.source.name);
        fputs(",\"title\":", out);
        write_json_name(out, report_title(section));
        fputs(",\"rows\":\n", out);
        struct picoql_error error;
        if (!picoql_print_result(out, PICOQL_MODE_JSON, &section->rows, &error)) break;
        fputc('}', out);
    }
    fputs("]}\n", out);
}
