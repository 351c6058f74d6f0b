#include <pthread.h>

#include "picoql/tests/fixture.h"

#define COUNT "SELECT count(*) FROM items"

START_TEST(only_a_statement_that_reads_a_table_holds) {
    expect_answer(host.session, "SELECT 1", "1\n");
    ck_assert_int_eq(host.prepares, 0);
    expect_answer(host.session, "SELECT count(*) FROM items JOIN sorted USING (id)", "100\n");
    ck_assert(host.prepares == 1 && host.holds == 1 && host.held == 0);
    host.hold_failure = "the program is stuck";
    expect_error(host.session, COUNT, PICOQL_ERROR_FAILED, "the program is stuck");
    host.hold_failure = NULL;
    expect_answer(host.session, COUNT, "100\n");
}
END_TEST

START_TEST(a_transaction_holds_until_commit_or_disconnect) {
    struct picoql_session *session = connect_session();
    expect_answer(session, "BEGIN", "");
    for (int i = 0; i < 2; i++) expect_answer(session, COUNT, "100\n");
    ck_assert(host.holds == 1 && host.held == 1);
    expect_answer(session, "COMMIT", "");
    ck_assert_int_eq(host.held, 0);
    expect_answer(session, "BEGIN", "");
    expect_answer(session, COUNT, "100\n");
    picoql_session_close(session);
    await_value(&host.held, 0);
}
END_TEST

START_TEST(an_expired_transaction_never_sees_a_second_instant) {
    restart_server((struct picoql_limits){.transaction_seconds = 0.05});
    expect_answer(host.session, "BEGIN", "");
    answer(host.session, COUNT);
    await_value(&host.held, 0);
    for (int i = 0; i < 2; i++) expect_error(host.session, COUNT, PICOQL_ERROR_TIMEOUT, "transaction");
    expect_answer(host.session, "COMMIT", "");
    expect_answer(host.session, COUNT, "100\n");
    expect_answer(host.session, "BEGIN", "");
    expect_error(host.session, RUNAWAY, PICOQL_ERROR_TIMEOUT, "0.05 s");
}
END_TEST

START_TEST(an_idle_transaction_lets_the_program_go) {
    expect_answer(host.session, "BEGIN", "");
    struct picoql_query query = {.sql = COUNT, .idle_seconds = 0.01};
    ck_assert(picoql_session_stream(host.session, &query, &(struct picoql_sink){0}, &host.error));
    await_value(&host.held, 0);
    expect_error(host.session, COUNT, PICOQL_ERROR_TIMEOUT, "idle");
    expect_answer(host.session, "COMMIT", "");
    expect_answer(host.session, COUNT, "100\n");
}
END_TEST

START_TEST(the_host_shares_the_hold_and_queries_in_process) {
    int64_t value;
    for (int i = 0; i < 2; i++) ck_assert(picoql_server_hold(host.server, &host.error));
    ck_assert(
        picoql_server_query_integer(host.server, "SELECT count(*) + 0.9 FROM items", &value, &host.error));
    ck_assert_int_eq(value, 100);
    picoql_server_release(host.server);
    ck_assert(host.holds == 1 && host.held == 1);
    picoql_server_release(host.server);
    ck_assert(!picoql_server_query_integer(host.server, "SELECT 1 WHERE 0", &value, &host.error));
}
END_TEST

static atomic_int fully_served, failures;
static atomic_bool enough;

static void *query_without_pause(void *session) {
    struct picoql_query query = {.sql = "SELECT count(*) FROM items a, items b"};
    for (int round = 1; !enough; round++) {
        struct picoql_result result;
        struct picoql_error error;
        failures +=
            !picoql_session_query(session, &query, &result, &error) || result.values[0].integer != 10000;
        fully_served += round == 3;
        picoql_result_deinit(&result);
    }
    picoql_session_close(session);
    return NULL;
}

START_TEST(busy_clients_starve_neither_the_program_nor_each_other) {
    enum { CLIENTS = 32 };
    pthread_t threads[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        pthread_create(&threads[i], NULL, query_without_pause, connect_session());
    await_value(&fully_served, CLIENTS);
    for (int before = host.holds; host.holds < before + 3;) sched_yield();
    enough = true;
    for (int i = 0; i < CLIENTS; i++) pthread_join(threads[i], NULL);
    ck_assert_int_eq(failures, 0);
}
END_TEST

TCase *hold_tests(void) {
    TCase *tests = hosted_case("hold");
    tcase_add_test(tests, only_a_statement_that_reads_a_table_holds);
    tcase_add_test(tests, a_transaction_holds_until_commit_or_disconnect);
    tcase_add_test(tests, an_expired_transaction_never_sees_a_second_instant);
    tcase_add_test(tests, an_idle_transaction_lets_the_program_go);
    tcase_add_test(tests, the_host_shares_the_hold_and_queries_in_process);
    tcase_add_test(tests, busy_clients_starve_neither_the_program_nor_each_other);
    return tests;
}
