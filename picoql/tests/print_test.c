#include "picoql/tests/fixture.h"

#define SAMPLE                                                                                               \
    "SELECT '日本' AS name, 500.0 AS n UNION ALL SELECT 'a|b' || char(10, 27), NULL UNION ALL SELECT "     \
    "'=1,\"', -7"

static const struct {
    const char *mode, *sql, *expected;
} cases[] = {
    {"box", SAMPLE,
     "┌──────┬───────┐\n"
     "│ name │     n │\n"
     "├──────┼───────┤\n"
     "│ 日本 │ 500.0 │\n"
     "│ a|b  │       │\n"
     "│ \\x1b │       │\n"
     "│ =1,\" │    -7 │\n"
     "└──────┴───────┘\n"},
    {"markdown", SAMPLE,
     "| name         |     n |\n"
     "|--------------|------:|\n"
     "| 日本         | 500.0 |\n"
     "| a\\|b<br>\\x1b |       |\n"
     "| =1,\"         |    -7 |\n"},
    {"csv", SAMPLE, "name,n\r\n日本,500.0\r\n\"a|b\n\x1b\",\r\n\"'=1,\"\"\",-7\r\n"},
    {"json", SAMPLE,
     "[{\"name\":\"日本\",\"n\":500.0},\n{\"name\":\"a|b\\n\\u001b\",\"n\":null},\n{\"name\":\"=1,\\\"\","
     "\"n\":-7}]\n"},
    {"line", SAMPLE,
     "name = 日本\n   n = 500.0\n\nname = a|b\n       \\x1b\n   n = \n\nname = =1,\"\n   n = -7\n"},
    {"list", "SELECT 500.0, 0.001, -0.98, NULL, 1e100, 1e999, 'a'", "500.0|0.001|-0.98||1.0e+100|Inf|a\n"},
    {"json", "SELECT 0.1 + 0.2 a, -1e999 b, x'00ff' c, CAST(x'ff' AS TEXT) d",
     "[{\"a\":0.30000000000000004,\"b\":-1e999,\"c\":\"x'00ff'\",\"d\":\"\\ufffd\"}]\n"},
    {"line", "SELECT CAST(x'ff00c29be280ae' AS TEXT) a", "a = \\xff\\x00\\xc2\\x9b\\xe2\\x80\\xae\n"},
    {"markdown", "SELECT '<a_b_>' c", "| c        |\n|----------|\n| \\<a_b\\_> |\n"},
    {"markdown", "SELECT '$a$' c", "| c     |\n|-------|\n| \\$a\\$ |\n"},
    {"csv", "SELECT NULL a", "a\r\n\"\"\r\n"},
    {"csv", "SELECT '-1.5%' \"=a\", '-1+1' b, ' @c' c, '''=d' d, '''e' e, 'f;=g' f",
     "'=a,b,c,d,e,f\r\n-1.5%,'-1+1,' @c,''=d,'e,\"f;=g\"\r\n"},
    {"json", "SELECT 1 a WHERE 0", "[]\n"},
    {"csv", "SELECT 1 a WHERE 0", "a\r\n"},
    {"box", "SELECT 1 a WHERE 0", ""},
    {"json", "BEGIN", ""},
};

START_TEST(each_mode_prints_exactly) {
    enum picoql_mode mode;
    ck_assert(picoql_mode_parse(cases[_i].mode, &mode));
    ck_assert_str_eq(picoql_mode_name(mode), cases[_i].mode);
    const char *text = print_query(host.session, mode, &(struct picoql_query){.sql = cases[_i].sql});
    ck_assert_str_eq(text, cases[_i].expected);
}
END_TEST

START_TEST(a_failed_write_is_an_error) {
    char room[4];
    FILE *out = fmemopen(room, sizeof room, "w");
    struct picoql_result result;
    ck_assert(
        picoql_session_query(host.session, &(struct picoql_query){.sql = SAMPLE}, &result, &host.error));
    ck_assert(!picoql_print_result(out, PICOQL_MODE_CSV, &result, &host.error));
    ck_assert_ptr_nonnull(strstr(host.error.message, "cannot write the result"));
    picoql_result_deinit(&result);
    fclose(out);
}
END_TEST

TCase *print_tests(void) {
    TCase *tests = hosted_case("print");
    tcase_add_loop_test(tests, each_mode_prints_exactly, 0, sizeof cases / sizeof *cases);
    tcase_add_test(tests, a_failed_write_is_an_error);
    return tests;
}
