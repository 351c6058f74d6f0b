// A report is the rows of the scripts in sql/report/, gathered at one instant and then rendered.
//
// A section's title is its script's first line. Its figures stay plain numbers, and a column's name tells
// a renderer how to show them; docs/reference/reports.md has the names, and the header's settings.
#pragma once

#include "memq/client/script.h"
#include "memq/client/target.h"

struct report_section {
    struct script script;
    struct picoql_result rows;  // Of its last statement.
};

struct report {
    struct report_section *sections;
    size_t count;
};

// `extra_files` are scripts to add at the end, and end with NULL. Deinitialise the report even on failure.
bool report_gather(struct report *report, struct target *target, const char *const *extra_files,
                   struct picoql_error *error);
void report_deinit(struct report *report);

const char *report_title(const struct report_section *section);

// A failure to write is left in the stream's error flag.
void report_render_text(const struct report *report, FILE *out);
void report_render_markdown(const struct report *report, FILE *out);
void report_render_json(const struct report *report, FILE *out);

struct report_format {
    const char *name;
    void (*render)(const struct report *report, FILE *out);
};

extern const struct report_format report_formats[];

// The few lines on standard error with which `memq run` ends.
void report_say_closing(const char *profile);
