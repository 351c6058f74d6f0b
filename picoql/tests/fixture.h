// A small host for the tests: seeded items, served from a temporary directory.
#ifndef PICOQL_TESTS_FIXTURE_H
#define PICOQL_TESTS_FIXTURE_H

#include <check.h>
#include <stdatomic.h>

#include "picoql/print.h"
#include "picoql/save.h"
#include "picoql/server.h"

enum { ITEM_COUNT = 120 };

#define SOCKET "socket"
#define FOREVER "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
#define RUNAWAY FOREVER "SELECT (SELECT count(*) FROM n) FROM items"

struct item {
    int64_t id;  // ascending, with gaps
    int16_t family;
    uint8_t colour;  // all ones is NULL
    double weight;
    const char *name;
    bool hidden;
};

struct host {
    struct item items[ITEM_COUNT];
    const char *flows_reason, *hold_failure;
    atomic_int starts, rows_read;  // of `streamed` and `bounded`
    atomic_int prepares, holds, held, disconnected_calls;

    struct picoql_schema *schema;
    struct picoql_server *server;
    struct picoql_session *session;
    struct picoql_error error;
};

extern struct host host;
extern const struct picoql_session_options session_options;

// The test case that each test of a file joins: it runs in a fresh directory with the host serving.
TCase *hosted_case(const char *name);

void restart_server(struct picoql_limits limits);
struct picoql_session *connect_session(void);
void save_as(const char *path);
struct picoql_session *open_saved(const char *path);

uint32_t next_random(void);

// Waits until another thread has made the counter `value`; Check's timeout ends a wait in vain.
void await_value(const atomic_int *counter, int value);

// The printed rows, valid until the next call; or "kind: message", with the details in `host.error`.
const char *print_query(struct picoql_session *session, enum picoql_mode mode,
                        const struct picoql_query *query);
const char *answer(struct picoql_session *session, const char *sql);

void expect_answer(struct picoql_session *session, const char *sql, const char *expected);
void expect_error(struct picoql_session *session, const char *sql, enum picoql_error_kind kind,
                  const char *part);

TCase *table_tests(void);
TCase *schema_tests(void);
TCase *engine_tests(void);
TCase *file_tests(void);
TCase *server_tests(void);
TCase *hold_tests(void);
TCase *print_tests(void);

#endif
