#include "picoql/tests/fixture.h"

#include <ftw.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "picoql/tests/tables.h"

struct host host;
static char directory[] = "/tmp/picoql-test-XXXXXX";
static char *printed;

static int hosts_answer = 42;

static void answer_from_host(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count, (void)arguments;
    sqlite3_result_int(result, *(int *)sqlite3_user_data(result));
}

static int add_functions(void *context, sqlite3 *db) {
    return sqlite3_create_function(db, "from_host", 0, SQLITE_UTF8, context, answer_from_host, NULL, NULL);
}

const struct picoql_session_options session_options = {.engine = {.format = {"test file", 0x74657374, 3},
                                                                  .add_functions = add_functions,
                                                                  .context = &hosts_answer}};

uint32_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

void await_value(const atomic_int *counter, int value) {
    while (*counter != value) usleep(500);
}

static void prepare(void *context) {
    (void)context;
    if (host.held) abort();
    host.prepares++;
}

static bool hold(void *context, struct picoql_error *error) {
    (void)context;
    if (host.hold_failure) return picoql_fail(error, PICOQL_ERROR_FAILED, "%s", host.hold_failure);
    host.holds++;
    if (host.held++) abort();
    return true;
}

static void release(void *context) {
    (void)context;
    if (--host.held) abort();
}

// Answers with its arguments and how often this client has called it.
static json_t *echo(const struct picoql_call *call, struct picoql_error *error) {
    if (!json_object_get(call->arguments, "fail"))
        return json_pack("[Oi]", call->arguments, ++*(int *)call->client);
    picoql_fail(error, PICOQL_ERROR_FAILED, "as asked");
    return NULL;
}

static void disconnect(void *context, void *client) {
    (void)context;
    host.disconnected_calls += *(int *)client;
}

struct picoql_session *connect_session(void) {
    struct picoql_error error;
    struct picoql_session *session = picoql_session_connect(SOCKET, &session_options, &error);
    ck_assert_msg(session, "%s", error.message);
    return session;
}

void restart_server(struct picoql_limits limits) {
    static const struct picoql_command commands[] = {{"echo", echo}, {0}};
    picoql_session_close(host.session);
    picoql_server_stop(host.server);
    struct picoql_server_options options = {.schema = host.schema,
                                            .socket_path = SOCKET,
                                            .engine = session_options.engine,
                                            .prepare = prepare,
                                            .hold = hold,
                                            .release = release,
                                            .commands = commands,
                                            .client_size = sizeof(int),
                                            .disconnect = disconnect};
    options.engine.limits = limits;
    host.server = picoql_server_start(&options, &host.error);
    ck_assert_msg(host.server, "%s", host.error.message);
    host.session = connect_session();
}

void save_as(const char *path) {
    struct picoql_save_options options = {.format = session_options.engine.format};
    ck_assert_msg(picoql_save(host.schema, path, &options, &host.error), "%s", host.error.message);
}

struct picoql_session *open_saved(const char *path) {
    struct picoql_session *session = picoql_session_open(path, &session_options, &host.error);
    ck_assert_msg(session, "%s", host.error.message);
    return session;
}

const char *print_query(struct picoql_session *session, enum picoql_mode mode,
                        const struct picoql_query *query) {
    size_t size;
    free(printed);
    FILE *out = open_memstream(&printed, &size);
    host.error.kind = PICOQL_OK;
    if (!picoql_print_query(out, mode, session, query, &host.error))
        fprintf(out, "%s: %s", picoql_error_kind_name(host.error.kind), host.error.message);
    fclose(out);
    return printed;
}

const char *answer(struct picoql_session *session, const char *sql) {
    return print_query(session, PICOQL_MODE_LIST, &(struct picoql_query){.sql = sql});
}

void expect_answer(struct picoql_session *session, const char *sql, const char *expected) {
    const char *text = answer(session, sql);
    ck_assert_msg(strcmp(text, expected) == 0, "%s gave \"%.500s\", not \"%.500s\"", sql, text, expected);
}

void expect_error(struct picoql_session *session, const char *sql, enum picoql_error_kind kind,
                  const char *part) {
    const char *text = answer(session, sql);
    ck_assert_msg(host.error.kind == kind && strstr(host.error.message, part), "%.200s gave \"%.500s\"", sql,
                  text);
}

static void set_up(void) {
    static const char *const names[] = {NULL, "", "ash", "Ash", "5", "05", "a long name of several words"};
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
    for (int i = 0; i < ITEM_COUNT; i++) {
        struct item *item = &host.items[i];
        item->id = 2 * i - 20;
        item->family = (int)(next_random() % 12) - 3;
        item->colour = next_random() % 8 - 1;
        item->weight = next_random() % 12 / 2.0;
        item->name = names[next_random() % 7];
        item->hidden = i % 6 == 5;
    }
    host.flows_reason = "flows needs --collect=flow";
    host.schema = picoql_schema_create(test_tables, test_views, &host, &host.error);
    ck_assert_msg(host.schema, "%s", host.error.message);
    restart_server((struct picoql_limits){0});
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void tear_down(void) {
    picoql_session_close(host.session);
    picoql_server_stop(host.server);
    picoql_schema_destroy(host.schema);
    ck_assert_int_eq(host.held, 0);
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

TCase *hosted_case(const char *name) {
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 40);
    return tests;
}

int main(void) {
    Suite *suite = suite_create("picoql");
    TCase *cases[] = {table_tests(),  schema_tests(), engine_tests(), file_tests(),
                      server_tests(), hold_tests(),   print_tests()};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) suite_add_tcase(suite, cases[i]);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
