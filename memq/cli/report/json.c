// The shape is in docs/reports.md. Rows are as `memq sql --json` prints them.
#include <stdlib.h>

#include "memq/cli/report/cells.h"
#include "memq/cli/report/report.h"
#include "memq/client/memory.h"

enum { SHAPE_VERSION = 1 };

static void print_string(FILE *out, const char *before, const char *text) {
    wchar_t *cell = cell_of_text(text);
    char *printable = new_text("%ls", cell);
    json_t *string = allocated(json_string(printable));
    fputs(before, out);
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    free(printable);
    free(cell);
}

void report_render_json(const struct report *report, FILE *out) {
    locale_t before = cells_begin();
    fprintf(out, "{\"memq_report\":%d,\"sections\":[", SHAPE_VERSION);
    for (size_t i = 0; i < report->count; i++) {
        const struct report_section *section = &report->sections[i];
        print_string(out, i ? ",\n{\"name\":" : "\n{\"name\":", section->script.source.name);
        print_string(out, ",\"title\":", report_title(section));
        fputs(",\"rows\":\n", out);
        struct picoql_error error;
        if (!picoql_print_result(out, PICOQL_MODE_JSON, &section->rows, &error)) break;
        fputc('}', out);
    }
    fputs("]}\n", out);
    cells_end(before);
}
