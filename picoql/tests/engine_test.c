// A loop test runs twice: on the server (0) and on a saved file (1).
#include <math.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "picoql/tests/fixture.h"

static struct picoql_session *start(int saved, struct picoql_limits limits) {
    restart_server(limits);
    if (!saved) return host.session;
    struct picoql_session_options options = session_options;
    options.engine.limits = limits;
    save_as("saved");
    picoql_session_close(host.session);
    host.session = picoql_session_open("saved", &options, &host.error);
    return host.session;
}

START_TEST(sql_cannot_change_the_data_or_touch_files) {
    static const char *const refused[] = {"DELETE FROM items",
                                          "UPDATE items SET id = 1",
                                          "INSERT INTO heavy VALUES (1, 2)",
                                          "DROP TABLE items",
                                          "DROP VIEW heavy",
                                          "CREATE TABLE t (a)",
                                          "ALTER TABLE items RENAME TO t",
                                          "ATTACH 'new' AS new",
                                          "VACUUM INTO 'new'",
                                          "VACUUM",
                                          "SELECT load_extension('./new')",
                                          "PRAGMA user_version = 9",
                                          "PRAGMA writable_schema = ON",
                                          "PRAGMA temp_store = FILE",
                                          "PRAGMA temp.max_page_count = 1000000",
                                          "CREATE VIRTUAL TABLE temp.items USING picoql",
                                          NULL};
    struct picoql_session *session = start(_i, (struct picoql_limits){0});
    for (const char *const *sql = refused; *sql; sql++) expect_error(session, *sql, PICOQL_ERROR_DENIED, "");
    expect_error(session, "UPDATE sqlite_master SET sql = ''", PICOQL_ERROR_DENIED, "");
    ck_assert_int_ne(access("new", F_OK), 0);
    expect_answer(session, "SELECT count(*) FROM items", "100\n");
}
END_TEST

START_TEST(temporary_tables_and_host_functions_work) {
    static const char *const allowed[] = {"CREATE TEMP TABLE t AS SELECT id FROM items",
                                          "CREATE INDEX i ON t (id)",
                                          "ALTER TABLE t ADD COLUMN n",
                                          "UPDATE t SET n = from_host()",
                                          "DELETE FROM t WHERE id > -20",
                                          "CREATE TEMP VIEW v AS SELECT * FROM t",
                                          "CREATE TABLE temp.u (a)",
                                          "DROP TABLE u",
                                          " -- nothing",
                                          NULL};
    struct picoql_session *session = start(_i, (struct picoql_limits){0});
    for (const char *const *sql = allowed; *sql; sql++) expect_answer(session, *sql, "");
    expect_answer(session, "SELECT v.*, value FROM v, json_each('[7]')", "-20|42|7\n");
}
END_TEST

START_TEST(limits_refuse_and_the_session_goes_on) {
    struct picoql_session *session = start(_i, (struct picoql_limits){.statement_bytes = 200,
                                                                      .result_bytes = 100000,
                                                                      .working_bytes = 4000000,
                                                                      .temp_bytes = 100000});
    char sql[2000];
    snprintf(sql, sizeof sql, "SELECT 1%200s", "");
    expect_error(session, sql, PICOQL_ERROR_LIMIT, "longer than the limit");
    snprintf(sql, sizeof sql, "SELECT 1%1900s", "");
    expect_error(session, sql, PICOQL_ERROR_LIMIT, "longer than the limit");
    expect_error(session, "SELECT hex(zeroblob(90000))", PICOQL_ERROR_LIMIT, "a value is larger");
    expect_error(session, "CREATE TEMP TABLE t AS " FOREVER "SELECT i FROM n", PICOQL_ERROR_LIMIT,
                 "temporary tables");
    expect_error(session, FOREVER "SELECT i, zeroblob(999) FROM n ORDER BY -i", PICOQL_ERROR_LIMIT,
                 "working memory");
    print_query(session, PICOQL_MODE_BOX, &(struct picoql_query){.sql = FOREVER "SELECT i FROM n"});
    ck_assert_ptr_nonnull(strstr(host.error.message, "the result is larger"));
    print_query(session, PICOQL_MODE_BOX, &(struct picoql_query){.sql = RUNAWAY, .timeout_seconds = 0.02});
    ck_assert_int_eq(host.error.kind, PICOQL_ERROR_TIMEOUT);
    struct picoql_query cut_short = {.sql = FOREVER "SELECT 7 FROM n", .max_rows = 2};
    ck_assert_str_eq(print_query(session, PICOQL_MODE_LIST, &cut_short), "7\n7\n");
    expect_answer(session, "SELECT 1", "1\n");
}
END_TEST

static void cancel(int signal_number) {
    (void)signal_number;
    picoql_session_cancel(host.session);
}

static bool refuse_row(void *context, int count, const struct picoql_value *values) {
    (void)count, (void)values;
    return ++*(int *)context < 3;
}

START_TEST(a_signal_handler_or_a_sink_can_cancel) {
    struct picoql_session *session = start(_i, (struct picoql_limits){0});
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = cancel}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    expect_error(session, RUNAWAY, PICOQL_ERROR_CANCELLED, "");
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);

    int rows = 0;
    struct picoql_query query = {.sql = FOREVER "SELECT i FROM n LIMIT 100000"};
    ck_assert(
        !picoql_session_stream(session, &query, &(struct picoql_sink){NULL, refuse_row, &rows}, &host.error));
    ck_assert_int_eq(host.error.kind, PICOQL_ERROR_CANCELLED);
    ck_assert_int_eq(rows, 3);
    expect_answer(session, "SELECT 1", "1\n");
}
END_TEST

START_TEST(an_error_has_a_place_and_a_suggestion) {
    static const struct {
        const char *sql;
        int offset;
        const char *suggestion, *missing_table;
    } cases[] = {
        {"SELECT 'itmes' FROM itmes", 20, "items", "itmes"},
        {"SELECT i.wieght FROM items i", 7, "weight", ""},
        {"SELECT from_hots()", 7, "from_host", ""},
        {"SELECT * FROM /* xylophone */ xylophone", 30, "", "xylophone"},
        {"SELECT 1; SELECT 2", 10, "", ""},
    };
    struct picoql_session *session = start(_i, (struct picoql_limits){0});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_error(session, cases[i].sql, PICOQL_ERROR_SQL, "");
        ck_assert_int_eq(host.error.offset, cases[i].offset);
        ck_assert_str_eq(host.error.suggestion, cases[i].suggestion);
        ck_assert_str_eq(host.error.missing_table, cases[i].missing_table);
    }
}
END_TEST

START_TEST(copied_views_read_temporary_ones) {
    struct picoql_session *session = start(_i, (struct picoql_limits){0});
    expect_answer(session, "CREATE TEMP VIEW labelled AS SELECT 7 AS id, 'mine' AS label, 2 AS weight", "");
    expect_answer(session, "SELECT count(*) FROM heavy WHERE label = 'mine'", "0\n");
    for (int i = 0; i < 2; i++) {
        expect_answer(session, "PRAGMA copy_views_to_temp", "");
        expect_answer(session, "SELECT * FROM heavy", "7|mine\n");
    }
    expect_answer(session, "SELECT count(*) FROM items", "100\n");
    ck_assert_str_ne(answer(session, "DELETE FROM sqlite_temp_master"), "");
}
END_TEST

START_TEST(every_value_survives_as_a_parameter_and_a_result) {
    const struct picoql_value values[] = {picoql_null(),
                                          picoql_integer(INT64_MIN),
                                          picoql_integer(INT64_MAX),
                                          picoql_real(0.1 + 0.2),
                                          picoql_real(2),
                                          picoql_real(-INFINITY),
                                          picoql_text(""),
                                          picoql_text("né\n"),
                                          picoql_text("\xff\xc0"),
                                          picoql_text_n("a\0b", 3),
                                          picoql_blob("", 0),
                                          picoql_blob("\0\xfe", 2)};
    struct picoql_session *session = start(_i, (struct picoql_limits){0});
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        struct picoql_param param = {"v", values[i]};
        struct picoql_query query = {
            .sql = "SELECT :absent, $v AS \"\xff\"", .params = &param, .param_count = 1};
        struct picoql_result result;
        ck_assert(picoql_session_query(session, &query, &result, &host.error));
        ck_assert_int_eq(picoql_result_column(&result, "\xff"), 1);
        const struct picoql_value *row = picoql_result_row(&result, 0);
        ck_assert(row[0].type == PICOQL_NULL && row[1].type == values[i].type &&
                  row[1].size == values[i].size);
        if (row[1].type == PICOQL_TEXT || row[1].type == PICOQL_BLOB)
            ck_assert_mem_eq(row[1].bytes, values[i].bytes, values[i].size + 1);
        else
            ck_assert_int_eq(row[1].integer, values[i].integer);
        picoql_result_deinit(&result);
    }
}
END_TEST

START_TEST(scripts_split_as_people_save_them) {
    const char *text = "\xEF\xBB\xBF-- a; b\r\nSELECT ';''', \"a;\", [b;] /* ; */;;\r\n\r\nSELECT 2 -- end",
               *found;
    const char *expected[] = {"SELECT ';''', \"a;\", [b;] /* ; */;", "SELECT 2"};
    size_t length;
    for (int i = 0; i < 2; i++) {
        ck_assert(picoql_next_statement(&text, &found, &length));
        ck_assert_int_eq(length, strlen(expected[i]));
        ck_assert_mem_eq(found, expected[i], length);
    }
    ck_assert(!picoql_next_statement(&text, &found, &length));
}
END_TEST

TCase *engine_tests(void) {
    TCase *tests = hosted_case("engine");
    tcase_add_loop_test(tests, sql_cannot_change_the_data_or_touch_files, 0, 2);
    tcase_add_loop_test(tests, temporary_tables_and_host_functions_work, 0, 2);
    tcase_add_loop_test(tests, limits_refuse_and_the_session_goes_on, 0, 2);
    tcase_add_loop_test(tests, a_signal_handler_or_a_sink_can_cancel, 0, 2);
    tcase_add_loop_test(tests, an_error_has_a_place_and_a_suggestion, 0, 2);
    tcase_add_loop_test(tests, copied_views_read_temporary_ones, 0, 2);
    tcase_add_loop_test(tests, every_value_survives_as_a_parameter_and_a_result, 0, 2);
    tcase_add_test(tests, scripts_split_as_people_save_them);
    return tests;
}
