// A section as people read it: figures have units, a Place is one cell, and a column of NULLs is gone.
#pragma once

#include <wchar.h>

#include "memq/cli/report/report.h"

struct formatted_column {
    wchar_t *heading;
    wchar_t **cells;
    bool is_number;
};

struct formatted_section {
    wchar_t *title;
    wchar_t *remark;  // Optional: what stands for the rows if there is none, and otherwise follows them.
    bool is_fields;   // A line per column, rather than a table.
    int width;
    size_t height;
    struct formatted_column *columns;
    wchar_t **details;  // For each row, the lines that go under it, or NULL.
};

// Calls `print` for each section that has something to say, with an empty line between them.
void print_formatted_sections(const struct report *report,
                              void (*print)(const struct formatted_section *section, FILE *out), FILE *out);
