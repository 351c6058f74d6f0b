#include "memq/web/html_report.h"

#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/gzip.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/web/assets.h"
#include "memq/web/catalog.h"
#include "memq/web/excerpt.h"
#include "memq/web/sources.h"
#include "memq/web/values.h"

enum { MAX_SOURCES_MIB = 24 };

struct html_report {
    json_t *sources;  // By path.
    size_t sources_left_out;
    struct excerpt excerpt, baseline;  // The latter has no bytes without --baseline.
};

static void write_base64(FILE *out, const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < size; start += 3) {
        size_t left = size - start;
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++) group = group << 8 | (i < left ? bytes[start + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static void write_block(FILE *out, const char *name, const void *bytes, size_t size) {
    size_t packed_size;
    unsigned char *packed = gzipped(bytes, size, &packed_size);
    fprintf(out, "<script type=\"application/gzip\" id=\"memq-%s\">", name);
    write_base64(out, packed, packed_size);
    fputs("</script>\n", out);
    free(packed);
}

// A file that cannot be shown is passed over, as the C library's usually are.
static bool gather_sources(struct html_report *report, struct target *target, const char *const *map,
                           struct picoql_error *error) {
    struct picoql_result files;
    if (!sources_list(target, NULL, &files, error)) return false;
    size_t room = (size_t)MAX_SOURCES_MIB << 20;
    for (size_t i = 0; i < files.row_count; i++) {
        const struct picoql_value *row = picoql_result_row(&files, i);
        json_t *source = source_read(target, row, map, error);
        size_t size = json_string_length(json_object_get(source, "text"));
        if (size > room)
            report->sources_left_out++;
        else if (source && json_object_set(report->sources, row[0].bytes, source) == 0)
            room -= size;
        json_decref(source);
    }
    picoql_result_deinit(&files);
    return true;
}

// The caller frees the text.
static char *describe(struct html_report *report, struct picoql_error *error) {
    struct target *target = &report->excerpt.target;
    json_t *status = catalog_status(target, error);
    json_t *schema = status ? catalog_schema(target, error) : NULL;
    json_t *scripts = schema ? catalog_scripts(error) : NULL;
    json_object_set_new(status, "profile", json_null());  // The excerpt's path means nothing to a reader.
    json_object_set_new(status, "baseline", catalog_baseline(target->options.baseline, 0));
    json_t *catalog = json_pack("{sosososO}", "status", status, "schema", schema, "scripts", scripts,
                                "sources", report->sources);
    char *text = catalog ? allocated(json_dumps(catalog, JSON_COMPACT)) : NULL;
    json_decref(catalog);
    return text;
}

// Sites are matched here, so that the page need not know how.
static bool write_baseline(struct html_report *report, FILE *out, struct picoql_error *error) {
    static const struct picoql_query query = {
        .sql = "SELECT json_group_array(json_array(is_baseline, site_id, key)) FROM site_matches"};
    struct picoql_result matches;
    if (!target_query(&report->excerpt.target, &query, &matches, error)) return false;
    write_block(out, "matches", matches.values->bytes, matches.values->size);
    write_block(out, "baseline", report->baseline.bytes, report->baseline.size);
    picoql_result_deinit(&matches);
    return true;
}

static bool write_page(struct html_report *report, FILE *out, struct picoql_error *error) {
    char *page = asset_text("report.html", error), *catalog = page ? describe(report, error) : NULL;
    bool ok = catalog;
    if (ok) {
        fputs(page, out);
        write_block(out, "catalog", catalog, strlen(catalog));
        write_block(out, "profile", report->excerpt.bytes, report->excerpt.size);
        ok = !report->baseline.bytes || write_baseline(report, out, error);
    }
    free(catalog);
    free(page);
    return ok;
}

static bool write_to(struct html_report *report, const char *path, struct picoql_error *error) {
    if (!path)
        return write_page(report, stdout, error) &&
               ((fflush(stdout) == 0 && !ferror(stdout)) || fail_on_file(error, "write", "the output"));
    struct output_file file;
    if (!output_file_open(&file, path, error)) return false;
    return output_file_finish(&file, write_page(report, file.stream, error), error);
}

static bool excerpt_baseline(struct excerpt *excerpt, const struct target_options *options,
                             struct picoql_error *error) {
    struct target baseline;
    if (!target_open(&baseline, options->baseline, &(struct target_options){0}, error)) return false;
    bool ok = excerpt_init(excerpt, &baseline, &(struct target_options){.allocators = options->allocators},
                           NULL, error);
    target_close(&baseline);
    return ok;
}

static bool make_report(struct html_report *report, struct target *target,
                        const struct invocation *invocation, const char *const *source_map,
                        struct picoql_error *error) {
    if (!option_value(invocation, "no-source") && !gather_sources(report, target, source_map, error))
        return false;
    char *notice = new_text("Source files that this report leaves out, past its limit of %d MiB: %zu.",
                            MAX_SOURCES_MIB, report->sources_left_out);
    bool ok = excerpt_init(&report->excerpt, target, &invocation->target,
                           report->sources_left_out ? notice : NULL, error);
    free(notice);
    if (!ok) return false;
    ok = (!invocation->target.baseline || excerpt_baseline(&report->baseline, &invocation->target, error)) &&
         write_to(report, option_value(invocation, "output"), error);
    if (report->baseline.bytes) excerpt_deinit(&report->baseline);
    excerpt_deinit(&report->excerpt);
    return ok;
}

int html_report_run(const struct invocation *invocation, const char *const *source_map) {
    if (option_value(invocation, "section"))
        return usage_error(&report_command, "an HTML report does not take --section");
    if (!option_value(invocation, "output") && isatty(STDOUT_FILENO))
        return usage_error(&report_command, "an HTML report is not for a terminal; give --output");

    struct target target;
    struct picoql_error error;
    if (!target_open(&target, invocation->operands[0], &(struct target_options){0}, &error))
        return say_error(&error);
    struct html_report report = {.sources = allocated(json_object())};
    bool made = make_report(&report, &target, invocation, source_map, &error);
    size_t count = json_object_size(report.sources);
    if (made && count)
        say("the report holds the text of %zu source file%s; --no-source leaves that out", count,
            count == 1 ? "" : "s");
    json_decref(report.sources);
    target_close(&target);
    return made ? STATUS_OK : say_error(&error);
}
