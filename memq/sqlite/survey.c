#include "memq/sqlite/survey.h"

#include "memq/common/sql_functions.h"
#include "memq/sqlite/plan.h"

enum { OPCODE_COLUMN = 1, P4_COLUMN = 5 };

static bool calls_live_function(const char *operand) {
    for (const struct sql_function *each = sql_functions; each->name; each++) {
        size_t length = strlen(each->name);
        if (each->needs_program && strncmp(operand, each->name, length) == 0 && operand[length] == '(')
            return true;
    }
    return false;
}

static bool note_instruction(sqlite3_stmt *explain, struct survey *survey) {
    const char *opcode = (const char *)sqlite3_column_text(explain, OPCODE_COLUMN);
    const char *operand = (const char *)sqlite3_column_text(explain, P4_COLUMN);
    if (!opcode || !operand) return true;
    survey->reads_memory |= strstr(opcode, "Func") && calls_live_function(operand);
    if (strcmp(opcode, "VFilter") != 0 || !plan_parse(operand, &(struct plan){0})) return true;
    char *copy = strdup(operand);
    if (copy && ARRAY_PUSH(&survey->plans, copy)) return true;
    free(copy);
    return false;
}

static bool read_program(sqlite3 *db, const char *sql, struct survey *survey) {
    *survey = (struct survey){0};
    const char *start;
    size_t length;
    if (!sql || !picoql_next_statement(&(const char *){sql}, &start, &length)) return false;
    char *text = sqlite3_mprintf("EXPLAIN %s", start);
    sqlite3_stmt *explain = NULL;
    int status = text ? sqlite3_prepare_v2(db, text, -1, &explain, NULL) : SQLITE_NOMEM;
    while (explain && (status = sqlite3_step(explain)) == SQLITE_ROW && note_instruction(explain, survey))
        continue;
    sqlite3_finalize(explain);
    sqlite3_free(text);
    if (status == SQLITE_DONE && (survey->plans.count || survey->reads_memory)) return true;
    survey_deinit(survey);
    return false;
}

// A parameter looks like the key of a join, until its value is written in its place.
static bool has_constant_keys(sqlite3_stmt *statement, const struct plan *plan) {
    if (!plan->key_count) return true;
    if (!sqlite3_bind_parameter_count(statement)) return false;
    char *sql = sqlite3_expanded_sql(statement);
    struct survey bound;
    struct plan bound_plan;
    bool is_constant = read_program(sqlite3_db_handle(statement), sql, &bound) && bound.plans.count == 1 &&
                       plan_parse(bound.plans.items[0], &bound_plan) && !bound_plan.key_count &&
                       bound_plan.filter_count == plan->filter_count;
    survey_deinit(&bound);
    sqlite3_free(sql);
    return is_constant;
}

bool survey_take(sqlite3_stmt *statement, struct survey *survey) {
    if (!read_program(sqlite3_db_handle(statement), sqlite3_sql(statement), survey)) return false;
    struct plan plan;
    survey->is_one_request = !survey->reads_memory && survey->plans.count == 1 &&
                             plan_parse(survey->plans.items[0], &plan) && has_constant_keys(statement, &plan);
    return true;
}

void survey_deinit(struct survey *survey) {
    for (size_t i = 0; i < survey->plans.count; i++) free(survey->plans.items[i]);
    free(survey->plans.items);
    *survey = (struct survey){0};
}
