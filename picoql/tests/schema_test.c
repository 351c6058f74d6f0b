#include <glob.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <unistd.h>

#include "picoql/tests/fixture.h"
#include "picoql/tests/tables.h"

START_TEST(the_catalog_is_the_same_live_and_saved) {
    save_as("saved");
    struct picoql_session *sessions[] = {host.session, open_saved("saved")};
    for (int i = 0; i < 2; i++) {
        expect_answer(
            sessions[i], "SELECT * FROM _tables WHERE name IN ('heavy', 'flow_count') ORDER BY 1",
            "flow_count|How many flow.|flows needs --collect=flow\nheavy|The heavy; of the labelled.|\n");
        expect_answer(sessions[i],
                      "SELECT * FROM _columns WHERE table_name IN ('heavy', 'flow_count') ORDER BY 1, 2",
                      "flow_count|0|n|INTEGER|The count.\nheavy|0|id|INTEGER|Its number.\n"
                      "heavy|1|label|TEXT|Its name, decorated.\n");
        expect_error(sessions[i], "SELECT * FROM flows", PICOQL_ERROR_UNAVAILABLE,
                     "flows needs --collect=flow");
        expect_error(sessions[i], "SELECT * FROM FLOW_COUNT", PICOQL_ERROR_UNAVAILABLE,
                     "flows needs --collect=flow");
    }
    ck_assert_int_eq(host.holds, 0);
    picoql_session_close(sessions[1]);
}
END_TEST

static const char *const faulty_views[][2] = {
    {"CREATE VIEW v AS SELECT 1 AS _n", "v is not documented"},
    {"-- Doc.\nCREATE VIEW v AS SELECT id FROM items", "v.id is not documented"},
    {"CREATE VIEW _v AS SELECT nothing_here FROM items", "_v: no such column: nothing_here"},
    {"CREATE VIEW _v AS SELECT id  -- TEXT: Doc.\n AS n FROM items",
     "_v documents id, which is none of its columns"},
    {"-- extends: absent\nCREATE VIEW _v AS SELECT 1", "_v extends absent, which does not exist"},
    {"-- extends: _v\nCREATE VIEW _v AS SELECT 1", "_v extends itself"},
    {"DROP TABLE items", "expected CREATE VIEW at: DROP TABLE items"},
};

START_TEST(a_faulty_view_fails_the_schema) {
    ck_assert(
        !picoql_schema_create(test_tables, (const char *[]){faulty_views[_i][0], NULL}, &host, &host.error));
    ck_assert_str_eq(host.error.message, faulty_views[_i][1]);
}
END_TEST

START_TEST(an_outline_stands_for_compiling_the_views) {
    const char *views[] = {
        "CREATE VIEW _v AS SELECT id, 2 AS \"two words\" FROM items; CREATE VIEW _w AS SELECT 1 AS n", NULL};
    struct picoql_schema *compiled = picoql_schema_create(test_tables, views, &host, &host.error);
    char *outline = picoql_schema_outline(compiled);
    ck_assert_ptr_nonnull(strstr(outline, "0\tid\ttwo words\n"));
    struct picoql_schema *outlined =
        picoql_schema_create_outlined(test_tables, views, outline, &host, &host.error);
    char *again = picoql_schema_outline(outlined);
    ck_assert_str_eq(again, outline);
    ck_assert(!picoql_schema_create_outlined(test_tables, views, outline + 1, &host, &host.error));
    ck_assert_str_eq(host.error.message, "_v: the outline is of another schema");
    sqlite3_free(again), sqlite3_free(outline);
    picoql_schema_destroy(outlined), picoql_schema_destroy(compiled);
}
END_TEST

static int keep_first(void *text, int count, char **values, char **names) {
    (void)count, (void)names;
    snprintf(text, 200, "%s\n", values[0]);
    return 0;
}

static void expect_from_stock_sqlite(const char *sql, const char *expected) {
    sqlite3 *db;
    char text[200] = "";
    sqlite3_open_v2("saved", &db, SQLITE_OPEN_READONLY, NULL);
    ck_assert_int_eq(sqlite3_exec(db, sql, keep_first, text, NULL), SQLITE_OK);
    sqlite3_close(db);
    ck_assert_str_eq(text, expected);
}

START_TEST(a_saved_file_is_plain_sqlite) {
    save_as("saved");
    const char *sql = "SELECT count(*) || ' ' || sum(id * length(label)) FROM heavy";
    expect_from_stock_sqlite(sql, answer(host.session, sql));
    expect_from_stock_sqlite("PRAGMA integrity_check", "ok\n");
    expect_from_stock_sqlite("PRAGMA user_version", "3\n");
    expect_from_stock_sqlite("SELECT name FROM pragma_table_info('items') WHERE pk", "id\n");
    expect_from_stock_sqlite("SELECT name FROM pragma_index_list('items')", "_items_by_family\n");
    expect_from_stock_sqlite("SELECT count(*) FROM sqlite_master WHERE name LIKE 'flow%'", "0\n");
}
END_TEST

static void expect_save_to_fail(const char *path, const char *message) {
    ck_assert(!picoql_save(host.schema, path, &(struct picoql_save_options){.sync = true}, &host.error));
    ck_assert_str_eq(host.error.message, message);
}

START_TEST(a_failed_save_leaves_the_old_file_and_nothing_else) {
    save_as("saved");
    expect_save_to_fail("absent/saved", "cannot save absent/saved: No such file or directory");
    expect_save_to_fail(".", "cannot save .: it is not a regular file");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){40000, 40000});
    expect_save_to_fail("saved", "cannot save saved: File too large");
    expect_from_stock_sqlite("SELECT count(*) FROM items", "100\n");
    glob_t found;
    ck_assert_int_eq(glob(".saving*", 0, NULL, &found), GLOB_NOMATCH);
}
END_TEST

static void expect_bad_file(const char *path, struct picoql_file_format format, const char *part) {
    ck_assert(
        !picoql_session_open(path, &(struct picoql_session_options){.engine.format = format}, &host.error));
    ck_assert_int_eq(host.error.kind, PICOQL_ERROR_BAD_FILE);
    ck_assert_msg(strstr(host.error.message, part), "%s", host.error.message);
}

START_TEST(a_bad_file_is_named_for_what_it_is) {
    struct picoql_file_format ours = session_options.engine.format;
    save_as("file:saved");
    picoql_session_close(open_saved("file:saved"));
    expect_bad_file("absent", ours, "cannot read absent: No such file");
    expect_bad_file(".", ours, "not a regular file");
    expect_bad_file("file:saved", (struct picoql_file_format){"other file", 1, 3}, "another program's");
    expect_bad_file("file:saved", (struct picoql_file_format){ours.name, ours.application_id, 2},
                    "newer format");
    for (int size = 50000; size > 0; size /= 30) {
        ck_assert_int_eq(truncate("file:saved", size), 0);
        expect_bad_file("file:saved", ours, "is truncated");
    }
    FILE *text = fopen("text", "w");
    fputs("hello\n", text);
    fclose(text);
    expect_bad_file("text", ours, "text is not a test file");
}
END_TEST

START_TEST(an_attached_file_never_answers_for_the_main_one) {
    save_as("without");
    const char *reason = host.flows_reason;
    host.flows_reason = NULL;
    host.items[0].hidden = true;
    save_as("with");
    host.flows_reason = reason;
    host.items[0].hidden = false;
    struct picoql_session *sessions[] = {host.session, open_saved("without")};
    for (int i = 0; i < 2; i++) {
        ck_assert_msg(picoql_session_attach(sessions[i], "with", "baseline", &host.error), "%s",
                      host.error.message);
        ck_assert(picoql_session_attach(sessions[i], "without", "twin", &host.error));
        expect_answer(sessions[i], "SELECT id FROM labelled EXCEPT SELECT id FROM baseline.labelled",
                      "-20\n");
        expect_answer(sessions[i], "SELECT * FROM baseline.flow_count", "120\n");
        expect_error(sessions[i], "SELECT * FROM flows", PICOQL_ERROR_UNAVAILABLE, reason);
        expect_error(sessions[i], "SELECT * FROM twin.flow_count", PICOQL_ERROR_UNAVAILABLE, reason);
        expect_error(sessions[i], "DELETE FROM baseline.items", PICOQL_ERROR_DENIED, "read-only");
        ck_assert(!picoql_session_attach(sessions[i], "absent", "other", &host.error));
        ck_assert_int_eq(host.error.kind, PICOQL_ERROR_BAD_FILE);
    }
    picoql_session_close(sessions[1]);
}
END_TEST

TCase *schema_tests(void) {
    TCase *tests = hosted_case("schema");
    tcase_add_test(tests, the_catalog_is_the_same_live_and_saved);
    tcase_add_loop_test(tests, a_faulty_view_fails_the_schema, 0, sizeof faulty_views / sizeof *faulty_views);
    tcase_add_test(tests, an_outline_stands_for_compiling_the_views);
    tcase_add_test(tests, a_saved_file_is_plain_sqlite);
    tcase_add_test(tests, a_failed_save_leaves_the_old_file_and_nothing_else);
    tcase_add_test(tests, a_bad_file_is_named_for_what_it_is);
    tcase_add_test(tests, an_attached_file_never_answers_for_the_main_one);
    return tests;
}
