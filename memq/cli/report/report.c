#include "memq/cli/report/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memq/cli/merge/period.h"
#include "memq/client/memory.h"
#include "memq/common/abridge.h"

const struct report_format report_formats[] = {
    {"text", report_render_text}, {"markdown", report_render_markdown}, {"json", report_render_json}};

struct gathering {
    struct report *report;
    struct target *target;
    struct period period;  // since the baseline, if that is a snapshot of the same run
    size_t canned_count;   // they come first
};

static bool fill_section(struct report_section *section, struct target *target, struct picoql_error *error) {
    const struct script *script = &section->script;
    const char *rest = script->source.text;
    bool ok = true;
    for (char *statement; ok && (statement = next_statement(&rest, NULL)); free(statement)) {
        struct picoql_query query = {
            .sql = statement, .params = script->params, .param_count = script->param_count};
        picoql_result_deinit(&section->rows);
        ok = target_query(target, &query, &section->rows, error);
    }
    if (ok) return true;
    struct picoql_error cause = *error;
    return picoql_fail(error, cause.kind, "in the section %s: %s", script->source.name, cause.message);
}

static bool needs_baseline(const struct report_section *section) {
    char *needs = script_setting(&section->script, "needs");
    bool is_needed = needs && strcmp(needs, "baseline") == 0;
    free(needs);
    return is_needed;
}

// A profile of an earlier release may not know the table that a section needs.
static bool lacks_table(const struct report_section *section, struct target *target) {
    char *needs = script_setting(&section->script, "needs");
    if (!needs) return false;
    struct picoql_param name = {"name", picoql_text(needs)};
    struct picoql_query query = {
        .sql = "SELECT 1 FROM _tables WHERE name = :name", .params = &name, .param_count = 1};
    struct picoql_result rows = {0};
    struct picoql_error error;
    bool lacks = target_query(target, &query, &rows, &error) && !rows.row_count;
    picoql_result_deinit(&rows);
    free(needs);
    return lacks;
}

// The user's sections and those that compare read the two whole profiles, and the rest the period between
// them. A prelude is for both.
static bool fill_from_either(struct gathering *gathering, size_t index, struct picoql_error *error) {
    struct report_section *section = &gathering->report->sections[index];
    if (needs_baseline(section))
        return !gathering->target->options.baseline || fill_section(section, gathering->target, error);
    if (index < gathering->canned_count && lacks_table(section, gathering->target)) return true;
    if (!gathering->period.path || index >= gathering->canned_count)
        return fill_section(section, gathering->target, error);
    bool is_prelude = strncmp(section->script.source.name, "prelude", strlen("prelude")) == 0;
    return (!is_prelude || fill_section(section, gathering->target, error)) &&
           fill_section(section, &gathering->period.target, error);
}

// A canned section is left out when its analysis is off. For one that the user asked for, that is an error.
static bool fill_sections(void *context, struct picoql_error *error) {
    struct gathering *gathering = context;
    for (size_t i = 0; i < gathering->report->count; i++) {
        if (fill_from_either(gathering, i, error)) continue;
        if (error->kind != PICOQL_ERROR_UNAVAILABLE || i >= gathering->canned_count) return false;
    }
    return true;
}

static void deinit_section(struct report_section *section) {
    script_deinit(&section->script);
    picoql_result_deinit(&section->rows);
}

static void keep_answered_sections(struct report *report) {
    size_t kept = 0;
    for (size_t i = 0; i < report->count; i++) {
        if (report->sections[i].rows.column_count)
            report->sections[kept++] = report->sections[i];
        else
            deinit_section(&report->sections[i]);
    }
    report->count = kept;
}

static bool add_section(struct report *report, const char *name, struct picoql_error *error) {
    report->sections = allocated(reallocarray(report->sections, report->count + 1, sizeof *report->sections));
    struct report_section *section = &report->sections[report->count];
    section->rows = (struct picoql_result){0};
    if (!script_load(&section->script, sql_report_files, name, error)) return false;
    report->count++;
    return script_bind(&section->script, (char *[]){NULL}, error);
}

bool report_gather(struct report *report, struct target *target, const char *const *extra_files,
                   struct picoql_error *error) {
    *report = (struct report){0};
    for (const struct sql_file *file = sql_report_files; file->name; file++)
        if (*file->name != '_' && !add_section(report, file->name, error)) return false;
    struct gathering gathering = {report, target, .canned_count = report->count};
    for (; *extra_files; extra_files++)
        if (!add_section(report, *extra_files, error)) return false;
    if (period_follows_baseline(target) &&
        !period_open(&gathering.period, target, target->options.baseline, NULL, error))
        return false;
    bool is_filled = target_at_one_instant(target, fill_sections, &gathering, error);
    period_close(&gathering.period);
    if (is_filled) keep_answered_sections(report);
    return is_filled;
}

void report_deinit(struct report *report) {
    for (size_t i = 0; i < report->count; i++) deinit_section(&report->sections[i]);
    free(report->sections);
}

const char *report_title(const struct report_section *section) {
    return *section->script.purpose ? section->script.purpose : section->script.source.name;
}

static bool say_section(struct target *target, const char *name, struct picoql_error *error) {
    struct report report = {0};
    bool ok = add_section(&report, name, error) && fill_section(report.sections, target, error);
    for (size_t i = 0; ok && i < report.sections->rows.row_count; i++) {
        char *line = new_text("%s", picoql_result_row(&report.sections->rows, i)->bytes);
        say("%s", abridge(line));
        free(line);
    }
    report_deinit(&report);
    return ok || error->kind == PICOQL_ERROR_UNAVAILABLE;
}

static bool say_summary(const char *profile, struct picoql_error *error) {
    struct target target;
    if (!target_open(&target, profile, &(struct target_options){0}, error)) return false;
    static const char *const sections[] = {"_closing", "prelude_mappings", "_closing_mappings",
                                           "_closing_errors"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(sections); i++) ok = say_section(&target, sections[i], error);
    target_close(&target);
    return ok;
}

static const char *from_working_directory(const char *path) {
    char *directory = getcwd(NULL, 0);
    size_t length = directory ? strlen(directory) : 0;
    bool is_inside = directory && strncmp(path, directory, length) == 0 && path[length] == '/';
    free(directory);
    return is_inside ? path + length + 1 : path;
}

void report_say_closing(const char *profile) {
    struct picoql_error error;
    if (!say_summary(profile, &error)) say("no summary: %s", error.message);
    say("saved %s; read it with `memq report` or `memq shell`", from_working_directory(profile));
}
