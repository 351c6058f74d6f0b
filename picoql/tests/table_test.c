#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "picoql/tests/fixture.h"

#define PICK(...)                                                                                            \
    ((const char *[]){__VA_ARGS__})[next_random() % (sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static void print_condition(FILE *out) {
    const char *column = PICK("id", "id", "family", "family", "colour", "weight", "name");
    const char *comparison = PICK("=", "=", "=", "IS", "<", "<=", ">", ">=");
    const char *operand =
        next_random() % 2
            ? PICK("a.id", "a.family", "a.colour", "a.weight", "a.name", "a.id + 1", "+a.family")
            : PICK("4", "-2", "5", "2.5", "-0.5", "4.0", "'4'", "'5'", "'ash'", "'ASH' COLLATE NOCASE",
                   "NULL", "x'34'", "1e300", "-1e300", "9223372036854775807", "-9223372036854775808");
    if (next_random() % 10 == 0)
        fputs(PICK("b.id IN (4, 6, 7, '8')", "b.name IN ('ash', 5)",
                   "(b.family, b.colour) IN (VALUES (1, 2), (3, 4))"),
              out);
    else
        fprintf(out, "b.%s %s %s", column, comparison, operand);
}

// A query over the table named by $T, as a join or a correlated subquery, maybe grouped.
static char *random_query(void) {
    char *sql;
    size_t size;
    FILE *out = open_memstream(&sql, &size);
    bool correlated = next_random() % 3 == 0, grouped = next_random() % 3 == 0;
    if (correlated)
        fputs("SELECT sum(a.id * (SELECT sum(b.id) FROM $T b WHERE ", out);
    else
        fprintf(out, "SELECT count(*), sum(a.id * b.id), sum(length(b.name)) FROM $T a %s JOIN $T b ON ",
                PICK("", "LEFT", "CROSS"));
    for (int terms = 1 + next_random() % 3; terms > 0; terms--) {
        print_condition(out);
        if (terms > 1) fputs(PICK(" AND ", " AND ", " OR "), out);
    }
    if (grouped)
        fprintf(out, " GROUP BY %s",
                correlated
                    ? "b.colour"
                    : PICK("a.colour", "a.name", "b.name", "b.family", "a.family ORDER BY a.family DESC"));
    if (correlated) fputs(")) FROM $T a", out);
    fclose(out);
    return sql;
}

static const char *answer_over(const char *table, const char *pattern) {
    char sql[1000], *end = sql;
    for (const char *mark; (mark = strstr(pattern, "$T")); pattern = mark + 2)
        end = stpcpy(mempcpy(end, pattern, mark - pattern), table);
    stpcpy(end, pattern);
    return answer(host.session, sql);
}

START_TEST(every_kind_of_pushdown_agrees_with_a_plain_table) {
    expect_answer(host.session, "CREATE TEMP TABLE model AS SELECT * FROM streamed", "");
    expect_answer(host.session, "SELECT count(*), count(colour) < 100, min(id) FROM model", "100|1|-20\n");
    for (int round = 0; round < 250; round++) {
        char *pattern = random_query(), *expected = strdup(answer_over("model", pattern));
        ck_assert_msg(host.error.kind == PICOQL_OK, "%s: %s", pattern, expected);
        for (const char *const *table = (const char *[]){"items", "sorted", "streamed", "bounded", NULL};
             *table; table++) {
            const char *actual = answer_over(*table, pattern);
            ck_assert_msg(strcmp(actual, expected) == 0, "%s over %s gave %s, not %s", pattern, *table,
                          actual, expected);
        }
        free(pattern);
        free(expected);
    }
}
END_TEST

START_TEST(an_in_keeps_the_collation_of_its_subquery) {
    if (SQLITE_VERSION_NUMBER < 3038000) return;
    expect_answer(host.session,
                  "SELECT DISTINCT name FROM items WHERE name IN (SELECT 'ASH' COLLATE NOCASE) ORDER BY 1",
                  "Ash\nash\n");
}
END_TEST

START_TEST(bounds_reach_the_source) {
    expect_answer(host.session, "SELECT id FROM bounded WHERE id > 2.5 AND id <= 6", "4\n6\n");
    ck_assert_int_eq(host.rows_read, 2);
    expect_answer(host.session, "SELECT id FROM bounded WHERE id > 4 AND id < 3", "");
    ck_assert_int_eq(host.starts, 1);
}
END_TEST

START_TEST(correlated_subqueries_share_one_index_per_statement) {
    const char *sql = "SELECT sum((SELECT 1 FROM streamed s WHERE s.id = i.id) + "
                      "           (SELECT 2 FROM streamed s WHERE s.id = i.id)) FROM items i";
    expect_answer(host.session, sql, "300\n");
    ck_assert_int_eq(host.starts, 2);  // the first lookup, then the index
    host.items[0].hidden = true;
    expect_answer(host.session, sql, "297\n");
    ck_assert_int_eq(host.starts, 4);
}
END_TEST

START_TEST(grouping_by_an_integer_needs_no_sort_by_sqlite) {
    const char *sql = "SELECT colour, sum(id) FROM $T WHERE name = 'ash' GROUP BY colour";
    if (SQLITE_VERSION_NUMBER >= 3038000)
        ck_assert_ptr_null(strstr(
            answer(host.session, "EXPLAIN QUERY PLAN SELECT 1 FROM streamed GROUP BY colour"), "B-TREE"));
    expect_answer(host.session, "CREATE TEMP TABLE model AS SELECT * FROM streamed", "");
    char *expected = strdup(answer_over("model", sql));
    const char *actual = answer_over("streamed", sql);
    ck_assert_str_eq(actual, expected);
    free(expected);
}
END_TEST

START_TEST(a_join_reads_each_table_a_fixed_number_of_times) {
    answer(host.session, "SELECT count(*) FROM streamed a JOIN streamed b USING (name, family) "
                         "JOIN streamed c ON c.colour IS b.colour WHERE a.weight = 1 AND c.weight = 2");
    ck_assert_int_eq(host.error.kind, PICOQL_OK);
    ck_assert_int_le(host.starts, 5);
}
END_TEST

struct __attribute__((packed)) members {
    int8_t small;
    uint16_t medium;
    uint32_t wide;
    uint64_t huge;
    bool flag;
    float single;
    double missing;
    char full[3];
};

static bool list_members(struct picoql_scan *scan, struct picoql_array *rows) {
    static const struct members row = {-128, 65535, UINT32_MAX, UINT64_MAX, true, 0.5F, NAN, {'a', 'b', 'c'}};
    (void)scan;
    *rows = PICOQL_ARRAY(&row, 1);
    return true;
}

static struct picoql_value describe(void *context, const void *row) {
    return picoql_textf("%s %d", (const char *)context, ((const struct members *)row)->small);
}

static void serve_alone(const struct picoql_table *table) {
    picoql_session_close(host.session);
    picoql_server_stop(host.server);
    picoql_schema_destroy(host.schema);
    host.schema =
        picoql_schema_create((const struct picoql_table *[]){table, NULL}, NULL, "context", &host.error);
    ck_assert_msg(host.schema, "%s", host.error.message);
    host.session = NULL;
    host.server = NULL;
    restart_server((struct picoql_limits){0});
}

static const struct picoql_table members_table = {
    .name = "_members",
    .array = list_members,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct members, small, NULL), PICOQL_INT(struct members, medium, NULL),
        PICOQL_INT(struct members, wide, NULL), PICOQL_INT(struct members, huge, NULL),
        PICOQL_INT_AS("absent", struct members, wide, NULL, PICOQL_NULL_IF(-1)),
        PICOQL_INT(struct members, flag, NULL), PICOQL_DOUBLE(struct members, single, NULL),
        PICOQL_DOUBLE(struct members, missing, NULL), PICOQL_STRING(struct members, full, NULL),
        PICOQL_COMPUTED("described", PICOQL_TEXT, describe, NULL)),
};

START_TEST(members_of_every_type_are_read_exactly) {
    serve_alone(&members_table);
    expect_answer(host.session, "SELECT * FROM _members",
                  "-128|65535|4294967295|-1||1|0.5||abc|context -128\n");
}
END_TEST

static bool list_twins(struct picoql_scan *scan, struct picoql_array *rows) {
    static const struct members twins[] = {{.small = 1}, {.small = 1}, {.small = 2}, {.small = 2}};
    (void)scan;
    *rows = PICOQL_ARRAY(twins, 4);
    return true;
}

static const struct picoql_table twins_table = {
    .name = "_twins",
    .array = list_twins,
    .columns = PICOQL_COLUMNS(PICOQL_INT(struct members, small, NULL)),
};

START_TEST(rows_that_are_alike_have_rowids_of_their_own) {
    serve_alone(&twins_table);
    expect_answer(host.session, "SELECT group_concat(rowid) FROM _twins", "1,2,3,4\n");
    expect_answer(host.session, "SELECT group_concat(rowid) FROM _twins WHERE small IN (1, 2)", "1,2,3,4\n");
    if (SQLITE_VERSION_NUMBER >= 3039000)
        expect_answer(host.session,
                      "SELECT count(*) FROM (SELECT 1 AS small) RIGHT JOIN _twins USING (small)", "4\n");
}
END_TEST

static atomic_int closes, progress_seen;

// Fails in a save; otherwise works until it is stopped, or until its progress has reached the client.
static bool start_slowly(struct picoql_scan *scan, void *state) {
    (void)state;
    if (scan->saving) return picoql_scan_fail(scan, "not in %s", "a save");
    while (!picoql_scan_stopped(scan) && !progress_seen) picoql_scan_progress(scan, 3, 7);
    return progress_seen;
}

static const void *fail_midway(struct picoql_scan *scan, void *state) {
    (void)state;
    picoql_scan_fail(scan, "the list is torn");
    return NULL;
}

static void count_close(void *state) {
    (void)state;
    closes++;
}

static void see_progress(void *context, const char *task, uint64_t done, uint64_t total) {
    (void)context;
    if (strcmp(task, "_slow") == 0 && done == 3 && total == 7) progress_seen = true;
}

static const struct picoql_table slow_table = {
    .name = "_slow",
    .cursor = {.start = start_slowly, .next = fail_midway, .close = count_close},
    .columns = PICOQL_COLUMNS(PICOQL_INT(struct members, small, NULL)),
};

START_TEST(a_source_can_stop_fail_and_report_progress) {
    serve_alone(&slow_table);
    struct picoql_query query = {.sql = "SELECT * FROM _slow", .timeout_seconds = 0.01};
    print_query(host.session, PICOQL_MODE_LIST, &query);
    ck_assert_int_eq(host.error.kind, PICOQL_ERROR_TIMEOUT);

    struct picoql_session_options options = {.progress.report = see_progress};
    struct picoql_session *session = picoql_session_connect(SOCKET, &options, &host.error);
    expect_error(session, query.sql, PICOQL_ERROR_FAILED, "the list is torn");
    picoql_session_close(session);

    ck_assert(!picoql_save(host.schema, "saved", &(struct picoql_save_options){0}, &host.error));
    ck_assert_str_eq(host.error.message, "cannot save saved: not in a save");
    ck_assert_int_eq(closes, 3);
}
END_TEST

static bool list_three(struct picoql_scan *scan, struct picoql_array *rows) {
    (void)scan;
    static const int numbers[] = {1, 2, 3};
    *rows = PICOQL_ARRAY(numbers, 3);
    return true;
}

static struct picoql_value fail_on_two(void *context, const void *row) {
    (void)context;
    return *(const int *)row == 2 ? picoql_failure("two is broken") : picoql_integer(*(const int *)row);
}

static const struct picoql_table failing_table = {
    .name = "_failing",
    .array = list_three,
    .columns = PICOQL_COLUMNS(PICOQL_COMPUTED("n", PICOQL_INTEGER, fail_on_two, NULL)),
};

START_TEST(a_column_can_fail_wherever_it_is_read) {
    static const char *const statements[] = {
        "SELECT sum(n) FROM _failing", "SELECT count(*) FROM _failing WHERE n = 3",
        "SELECT n FROM _failing GROUP BY n",
        "SELECT count(*) FROM (SELECT 1 AS m UNION SELECT 3) CROSS JOIN _failing ON n = m"};
    serve_alone(&failing_table);
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        expect_error(host.session, statements[i], PICOQL_ERROR_FAILED, "two is broken");
    expect_answer(host.session, "SELECT count(*) FROM _failing", "3\n");
    ck_assert(!picoql_save(host.schema, "saved", &(struct picoql_save_options){.name = "it"}, &host.error));
    ck_assert_str_eq(host.error.message, "cannot save it: two is broken");
}
END_TEST

TCase *table_tests(void) {
    TCase *tests = hosted_case("table");
    tcase_add_test(tests, every_kind_of_pushdown_agrees_with_a_plain_table);
    tcase_add_test(tests, an_in_keeps_the_collation_of_its_subquery);
    tcase_add_test(tests, bounds_reach_the_source);
    tcase_add_test(tests, correlated_subqueries_share_one_index_per_statement);
    tcase_add_test(tests, grouping_by_an_integer_needs_no_sort_by_sqlite);
    tcase_add_test(tests, a_join_reads_each_table_a_fixed_number_of_times);
    tcase_add_test(tests, members_of_every_type_are_read_exactly);
    tcase_add_test(tests, rows_that_are_alike_have_rowids_of_their_own);
    tcase_add_test(tests, a_source_can_stop_fail_and_report_progress);
    tcase_add_test(tests, a_column_can_fail_wherever_it_is_read);
    return tests;
}
