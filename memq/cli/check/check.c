#include "memq/cli/check/check.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/cli/check/empty_schema.h"
#include "memq/client/baseline.h"
#include "memq/client/memory.h"

// sql/rules/_gaps.sql finds those that are about a profile.
static const char *const kinds[] = {
    "bad_rule",      "no_rules",      "unavailable",     "no_baseline",   "static_binary",
    "no_preload",    "killed",        "signalled",       "early_exit",    "unfinished",
    "recording_cut", "exec",          "children",        "leaks_unknown", "no_total",
    "heap_unseen",   "own_allocator", "contexts_capped", "unmeasured",    NULL,
};

enum { KIND, MESSAGE };  // Its columns.

struct judging {
    struct check *check;
    struct target *target;
    struct empty_schema *empty;
};

static bool is_among(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names;
}

bool check_is_kind(const char *name) { return is_among(kinds, name); }

static bool is_allowed(const struct check *check, const char *kind) {
    return kind && is_among(check->allowed, kind);
}

static void give_error(const struct check *check, struct rule *rule, const char *kind, int line,
                       const char *message) {
    bool is_skipped = is_allowed(check, kind);
    outcome_set(&rule->outcome, is_skipped ? VERDICT_SKIP : VERDICT_ERROR, kind, line,
                kind && !is_skipped ? new_text("%s (or skip it, with --allow=%s)", message, kind)
                                    : new_text("%s", message));
}

static bool is_at_fault(const struct check *check, struct rule *rule) {
    if (rule->fault.message) give_error(check, rule, rule->fault.kind, rule->fault.line, rule->fault.message);
    return rule->fault.message;
}

static void add_note(struct check *check, const char *whose, const char *message) {
    char *before = check->notes, *line = new_text("note on the %s: %s\n", whose, message);
    if (!before || !strstr(before, line)) {
        check->notes = new_text("%s%s", before ? before : "", line);
        free(before);
    }
    free(line);
}

// Runs one of the queries in sql/rules on the profile or on the baseline.
static bool query_schema(const struct judging *judging, const char *name, const char *schema,
                         const struct rule_reads *reads, struct picoql_result *found,
                         struct picoql_error *error) {
    char *sql =
        new_text("WITH runs AS (SELECT * FROM %1$s.processes), totals AS (SELECT * FROM %1$s.process),"
                 " said AS (SELECT * FROM %1$s.notices), catalog AS (SELECT * FROM %1$s._columns),"
                 " collected AS (SELECT name FROM %1$s.analyses WHERE enabled)"
                 " SELECT * FROM (%2$s)",
                 schema, sql_file_find(sql_rules_files, name)->text);
    struct picoql_param params[] = {
        {"schema", picoql_text(schema)},
        {"reads", picoql_text(reads ? reads->columns : NULL)},
        {"no_total", picoql_text(reads ? reads->no_total : NULL)},
        {"sought", picoql_text(reads ? reads->kinds.terms : NULL)},
        {"seeks_no_other", picoql_integer(reads && reads->kinds.is_all)},
        {"is_live", picoql_integer(strcmp(schema, "main") == 0 && target_is_live(judging->target))}};
    struct picoql_query query = {.sql = sql, .params = params, .param_count = COUNT_OF(params)};
    bool ok = target_query(judging->target, &query, found, error);
    free(sql);
    return ok;
}

static bool add_gaps(const struct judging *judging, const char *schema, const struct rule_reads *reads,
                     sqlite3_str *gaps, struct picoql_error *error) {
    bool is_baseline = strcmp(schema, "baseline") == 0;
    struct picoql_result found;
    if (!query_schema(judging, "_gaps", schema, reads, &found, error)) return false;
    for (size_t i = 0; i < found.row_count; i++) {
        const struct picoql_value *row = picoql_result_row(&found, i);
        const char *whose = is_baseline ? "baseline" : "profile";
        if (row[KIND].type == PICOQL_NULL)
            add_note(judging->check, whose, row[MESSAGE].bytes);
        else if (!is_allowed(judging->check, row[KIND].bytes))
            sqlite3_str_appendf(gaps, "%sthe %s is incomplete: %s (or check it as it is, with --allow=%s)",
                                sqlite3_str_length(gaps) ? "\n" : "", whose, row[MESSAGE].bytes,
                                row[KIND].bytes);
    }
    picoql_result_deinit(&found);
    return true;
}

// Lines about what the profiles lack and the user has not allowed, or NULL. Given what a rule reads, it is
// what they lack for that rule alone. The caller frees the text.
static char *find_gaps(const struct judging *judging, const struct rule_reads *reads) {
    sqlite3_str *gaps = sqlite3_str_new(NULL);
    struct picoql_error error;
    bool ok = add_gaps(judging, "main", reads, gaps, &error) &&
              (!judging->target->options.baseline || add_gaps(judging, "baseline", reads, gaps, &error));
    char *text = !ok                         ? new_text("%s", error.message)
                 : sqlite3_str_errcode(gaps) ? allocated(NULL)
                 : sqlite3_str_length(gaps)  ? new_text("%s", sqlite3_str_value(gaps))
                                             : NULL;
    sqlite3_free(sqlite3_str_finish(gaps));
    return text;
}

// A limit or a lost server says nothing about the rule, so nothing allows those.
static const char *kind_of(struct target *target, const struct picoql_error *error) {
    if (!target->options.baseline && misses_baseline(error)) return "no_baseline";
    if (error->kind == PICOQL_ERROR_UNAVAILABLE) return "unavailable";
    return error->kind == PICOQL_ERROR_SQL || error->kind == PICOQL_ERROR_DENIED ? "bad_rule" : NULL;
}

static void give_sql_error(const struct judging *judging, struct rule *rule, const char *statement,
                           const struct picoql_error *error) {
    const char *kind = kind_of(judging->target, error);
    char *message = kind && strcmp(kind, "no_baseline") == 0 ? new_text("it needs --baseline=OLD")
                    : *error->suggestion && error->kind == PICOQL_ERROR_SQL
                        ? new_text("%s; did you mean %s?", error->message, error->suggestion)
                        : new_text("%s", error->message);
    const char *at = statement + (error->offset < 0 ? 0 : strnlen(statement, error->offset));
    give_error(judging->check, rule, kind, rule_line_at(rule, at), message);
    free(message);
}

// Keeps one row more than is shown, if there is one.
static bool ask(const struct judging *judging, const struct rule *rule, const char *sql,
                struct picoql_result *rows, struct picoql_error *error) {
    struct picoql_query query = {.sql = sql,
                                 .params = rule->script->params,
                                 .param_count = rule->script->param_count,
                                 .max_rows = judging->check->most_rows + 1};
    return target_query(judging->target, &query, rows, error);
}

static bool count_rows(const struct judging *judging, const struct rule *rule, const char *sql, size_t *count,
                       struct picoql_error *error) {
    int length = (int)strlen(sql);
    char *counting = new_text("SELECT count(*) FROM (%.*s)", length - (sql[length - 1] == ';'), sql);
    struct picoql_result result;
    bool ok = ask(judging, rule, counting, &result, error);
    free(counting);
    if (!ok) return false;
    *count = result.values->integer;
    picoql_result_deinit(&result);
    return true;
}

static void give_violations(const struct judging *judging, struct rule *rule,
                            const struct picoql_result *shown, size_t count) {
    outcome_set(&rule->outcome, VERDICT_FAIL, NULL, rule->line,
                new_text("%zu violation%s", count, count == 1 ? "" : "s"));
    size_t size;
    FILE *out = allocated(open_memstream(&rule->outcome.rows, &size));
    struct picoql_error error;
    enum annotation_form form = judging->check->form;
    if (form && !shown->row_count) annotate_outcome(out, form, rule, rule->outcome.message);
    if (!(form ? annotate_violations(out, form, judging->target, rule, shown, &error)
               : picoql_print_result(out, PICOQL_MODE_BOX, shown, &error)))
        fprintf(out, "%s\n", error.message);
    if (shown->row_count && count > shown->row_count)
        fprintf(out, "and %zu more\n", count - shown->row_count);
    fclose(out);
}

static bool run_statement(const struct judging *judging, struct rule *rule, const char *sql,
                          struct picoql_error *error) {
    struct picoql_result rows;
    if (!ask(judging, rule, sql, &rows, error)) return false;
    struct picoql_result shown = rows;
    size_t count = rule->name ? rows.row_count : 0;
    bool has_more = count > judging->check->most_rows;
    shown.row_count -= has_more;
    bool ok = !has_more || count_rows(judging, rule, sql, &count, error);
    if (ok && count) give_violations(judging, rule, &shown, count);
    picoql_result_deinit(&rows);
    return ok;
}

static bool run_statements(const struct judging *judging, struct rule *rule) {
    const char *rest = rule->text, *start;
    bool ok = true;
    for (char *sql; ok && (sql = next_statement(&rest, &start)); free(sql)) {
        struct picoql_error error;
        ok = run_statement(judging, rule, sql, &error);
        if (!ok) give_sql_error(judging, rule, start, &error);
    }
    return ok;
}

// Whatever the rule found, it is an error if it read a figure that the profiles lack.
static void look_for_gaps(const struct judging *judging, const struct rule *setup, struct rule *rule) {
    struct rule_reads reads;
    struct picoql_error error;
    bool is_told = empty_schema_find_reads(judging->empty, setup->text, rule->text, &reads, &error);
    char *text = new_text("%s\n%s", reads.uses_setup ? setup->text : "", rule->text);
    reads.kinds = sought_kinds_find(text, rule->script);
    free(text);
    char *gaps =
        is_told ? find_gaps(judging, &reads) : new_text("what it reads cannot be told: %s", error.message);
    rule_reads_deinit(&reads);
    if (gaps) outcome_set(&rule->outcome, VERDICT_ERROR, NULL, rule->line, gaps);
}

static void judge(const struct judging *judging, const struct rule *setup, struct rule *rule) {
    outcome_set(&rule->outcome, VERDICT_PASS, NULL, rule->line, NULL);
    if (is_at_fault(judging->check, rule)) return;
    if (setup->outcome.message) {
        outcome_set(&rule->outcome, setup->outcome.verdict, setup->outcome.kind, rule->line,
                    new_text("not run, because of line %d", setup->outcome.line));
        return;
    }
    if (run_statements(judging, rule) && rule->name) look_for_gaps(judging, setup, rule);
}

static bool execute(const struct judging *judging, const char *sql, struct picoql_error *error) {
    struct picoql_result none;
    if (!target_query(judging->target, &(struct picoql_query){.sql = sql}, &none, error)) return false;
    picoql_result_deinit(&none);
    return true;
}

// What a file sets up is undone before the next file.
static bool judge_files(const struct judging *judging, struct picoql_error *error) {
    struct check *check = judging->check;
    struct rule *rule = check->rules.items, *end = rule + check->rules.count;
    while (rule < end) {
        if (!execute(judging, "SAVEPOINT file", error)) return false;
        const struct rule *setup = rule;
        do judge(judging, setup, rule);
        while (++rule < end && rule->name);
        if (!execute(judging, "ROLLBACK TO file", error) || !execute(judging, "RELEASE file", error))
            return false;
    }
    return true;
}

static bool add_empty_schema(const struct judging *judging, const char *schema, struct picoql_error *error) {
    struct picoql_result tables;
    if (!query_schema(judging, "_empty_schema", schema, NULL, &tables, error)) return false;
    bool ok = empty_schema_add(judging->empty, &tables, error);
    picoql_result_deinit(&tables);
    return ok;
}

static bool judge_all(void *context, struct picoql_error *error) {
    struct judging judging = *(const struct judging *)context;
    struct check *check = judging.check;
    free(check->fatal_error);
    if ((check->fatal_error = find_gaps(&judging, NULL))) return true;
    judging.empty = empty_schema_create();
    bool ok = add_empty_schema(&judging, "main", error) &&
              (!judging.target->options.baseline || add_empty_schema(&judging, "baseline", error)) &&
              judge_files(&judging, error);
    empty_schema_destroy(judging.empty);
    return ok;
}

void check_abandon(struct check *check, const char *reason) {
    char *fatal_error = new_text("%s", reason);
    free(check->fatal_error);
    check->fatal_error = fatal_error;
    for (size_t i = 0; i < check->rules.count; i++) {
        struct rule *rule = &check->rules.items[i];
        if (!is_at_fault(check, rule)) outcome_set(&rule->outcome, VERDICT_PASS, NULL, rule->line, NULL);
        if (rule->name && !rule->fault.message)
            outcome_set(&rule->outcome, VERDICT_ERROR, NULL, rule->line,
                        new_text("not run: %s", fatal_error));
    }
}

void check_run(struct check *check, const char *target_name, const struct target_options *options) {
    struct target target;
    struct picoql_error error;
    bool ok = target_open(&target, target_name, options, &error);
    if (ok) {
        ok = target_at_one_instant(&target, judge_all, &(struct judging){.check = check, .target = &target},
                                   &error);
        target_close(&target);
    }
    if (!ok || check->fatal_error) check_abandon(check, ok ? check->fatal_error : error.message);
}

void check_deinit(struct check *check) {
    rules_deinit(&check->rules);
    free(check->fatal_error);
    free(check->notes);
}

struct verdict_counts check_count_verdicts(const struct check *check) {
    struct verdict_counts counts = {0};
    for (size_t i = 0; i < check->rules.count; i++)
        counts.of[check->rules.items[i].outcome.verdict] += check_is_result(&check->rules.items[i]);
    return counts;
}
