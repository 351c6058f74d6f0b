#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "picoql/net/wire.h"
#include "picoql/tests/fixture.h"

// A client that writes `text` and leaves the reading to the test.
static FILE *send_raw(const char *text) {
    struct sockaddr_un address = {AF_UNIX, SOCKET};
    int fd = picoql_socket_connect(&address);
    fcntl(fd, F_SETFL, 0);
    ck_assert_int_eq(write(fd, text, strlen(text)), strlen(text));
    return fdopen(fd, "r");
}

static void expect_line(FILE *client, const char *part) {
    char line[2000];
    ck_assert_ptr_nonnull(fgets(line, sizeof line, client));
    ck_assert_msg(strstr(line, part), "%s lacks %s", line, part);
}

START_TEST(garbage_gets_an_error_and_the_connection_goes_on) {
    static char text[300000];
    restart_server((struct picoql_limits){.statement_bytes = 100});
    snprintf(text, sizeof text,
             "\xff{\n[]\n{\"sql\":1}\n{\"sql\":\"\",\"params\":{\"a\":[]}}\n%200000s\n{\"cancel\":true}\n{"
             "\"sql\":\"SELECT 1 AS n\"}",
             "");
    FILE *client = send_raw(text);
    shutdown(fileno(client), SHUT_WR);
    for (int i = 0; i < 4; i++) expect_line(client, "\"kind\":\"protocol\"");
    expect_line(client, "\"kind\":\"limit\"");
    expect_line(client, "{\"columns\":[\"n\"]}\n");
    expect_line(client, "[1]\n");
    expect_line(client, "{\"done\":{\"rows\":1}}\n");
    ck_assert_int_eq(fgetc(client), EOF);
    fclose(client);
}
END_TEST

START_TEST(a_runaway_query_delays_nobody_and_dies_with_its_client) {
    FILE *client = send_raw("{\"sql\":\"" RUNAWAY "\",\"progress\":true}\n");
    await_value(&host.held, 1);
    expect_answer(host.session, "SELECT count(*) FROM items", "100\n");
    expect_line(client, "{\"progress\":");
    ck_assert_int_eq(host.holds, 1);
    fclose(client);
    await_value(&host.held, 0);
}
END_TEST

START_TEST(a_client_that_stops_reading_holds_nothing) {
    FILE *client = send_raw("{\"sql\":\"SELECT zeroblob(20000) FROM items\"}\n");
    expect_line(client, "columns");
    ck_assert_int_eq(host.held, 0);
    expect_answer(host.session, "SELECT count(*) FROM items", "100\n");
    restart_server((struct picoql_limits){0});
    fclose(client);
}
END_TEST

START_TEST(commands_have_state_per_connection) {
    struct picoql_session *other = connect_session(), *callers[] = {other, other, host.session};
    json_t *arguments = json_pack("{si}", "n", 5);
    for (int i = 0; i < 3; i++) {
        int n, calls;
        json_t *reply = picoql_session_command(callers[i], "echo", arguments, &host.error);
        ck_assert_int_eq(json_unpack(reply, "[{si}i]", "n", &n, &calls), 0);
        ck_assert(n == 5 && calls == 1 + i % 2);
        json_decref(reply);
    }
    picoql_session_close(other);
    await_value(&host.disconnected_calls, 2);
    json_object_set_new(arguments, "fail", json_true());
    ck_assert(!picoql_session_command(host.session, "echo", arguments, &host.error));
    ck_assert_str_eq(host.error.message, "as asked");
    ck_assert(!picoql_session_command(host.session, "absent", NULL, &host.error));
    ck_assert_str_eq(host.error.message, "no such command: absent");
    json_decref(arguments);
}
END_TEST

START_TEST(connections_past_the_limit_are_refused) {
    restart_server((struct picoql_limits){.connections = 1});
    struct picoql_session *second = connect_session();
    expect_error(second, "SELECT 1", PICOQL_ERROR_LIMIT, "limit of 1 connections");
    picoql_session_close(second);
    expect_answer(host.session, "SELECT 1", "1\n");
}
END_TEST

START_TEST(stopping_ends_every_client_and_removes_the_socket) {
    struct stat status;
    ck_assert(stat(SOCKET, &status) == 0 && (status.st_mode & 0777) == 0600);
    FILE *client = send_raw("{\"sql\":\"" RUNAWAY "\"}\n");
    await_value(&host.held, 1);
    picoql_server_stop(host.server);
    host.server = NULL;
    expect_line(client, "\"kind\":\"gone\"");
    fclose(client);
    for (int i = 0; i < 2; i++) expect_error(host.session, "SELECT 1", PICOQL_ERROR_GONE, "");
    ck_assert_int_ne(access(SOCKET, F_OK), 0);
    ck_assert(!picoql_session_connect(SOCKET, NULL, &host.error));
    ck_assert_int_eq(host.error.kind, PICOQL_ERROR_GONE);
}
END_TEST

START_TEST(a_silent_server_is_given_up_and_a_stale_socket_replaced) {
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {AF_UNIX, "silent"};
    ck_assert(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 4) == 0);
    struct picoql_session *session = picoql_session_connect(
        "silent", &(struct picoql_session_options){.silence_seconds = 0.1}, &host.error);
    expect_error(session, "SELECT 1", PICOQL_ERROR_TIMEOUT, "has not answered");
    picoql_session_close(session);

    struct picoql_server_options options = {.schema = host.schema, .socket_path = "silent"};
    ck_assert(!picoql_server_start(&options, &host.error));
    ck_assert_str_eq(host.error.message, "cannot listen on silent: Address already in use");
    close(fd);
    struct picoql_server *server = picoql_server_start(&options, &host.error);
    ck_assert_ptr_nonnull(server);
    picoql_server_stop(server);
}
END_TEST

START_TEST(a_server_forks_only_without_clients) {
    expect_answer(host.session, "SELECT count(*) FROM items", "100\n");
    ck_assert_int_eq(picoql_server_fork(host.server), -1);
    ck_assert_int_eq(errno, EBUSY);
    picoql_session_close(host.session);
    pid_t pid;
    while ((pid = picoql_server_fork(host.server)) < 0) usleep(500);
    if (pid == 0) {
        int64_t count = 0;
        struct picoql_server *own =
            picoql_server_start(&(struct picoql_server_options){.schema = host.schema}, &host.error);
        picoql_server_query_integer(own, "SELECT count(*) FROM items", &count, &host.error);
        _exit((int)count);
    }
    int status;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert_int_eq(WEXITSTATUS(status), 100);
    host.session = connect_session();
    expect_answer(host.session, "SELECT count(*) FROM items", "100\n");
}
END_TEST

TCase *server_tests(void) {
    TCase *tests = hosted_case("server");
    tcase_add_test(tests, garbage_gets_an_error_and_the_connection_goes_on);
    tcase_add_test(tests, a_runaway_query_delays_nobody_and_dies_with_its_client);
    tcase_add_test(tests, a_client_that_stops_reading_holds_nothing);
    tcase_add_test(tests, commands_have_state_per_connection);
    tcase_add_test(tests, connections_past_the_limit_are_refused);
    tcase_add_test(tests, stopping_ends_every_client_and_removes_the_socket);
    tcase_add_test(tests, a_silent_server_is_given_up_and_a_stale_socket_replaced);
    tcase_add_test(tests, a_server_forks_only_without_clients);
    return tests;
}
