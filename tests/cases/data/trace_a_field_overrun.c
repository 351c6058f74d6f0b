// Tracing TYPE.FIELD finds the strcpy that ran into that field in one of 1,000 objects, with stack and values.
// memq: --collect=variables --trace-writes='struct conn.state'
// cc: -O0
// cc: -O1
#include <stdlib.h>
#include <string.h>

#define NOIPA __attribute__((noipa))

struct conn { char name[16]; int state, timeout; };

static struct conn *conns[1000];

// NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.strcpy)
NOIPA static void label(char *name, const char *text) { strcpy(name, text); }

NOIPA static struct conn *open_conn(void) {
    struct conn *conn = calloc(1, sizeof *conn);
    label(conn->name, "peer");
    conn->timeout = 30;
    return conn;
}

NOIPA static void activate(struct conn *conn) { conn->state = 2; }

NOIPA static void rename_conn(struct conn *conn) { label(conn->name, "sixteen letters AB"); }

int main(void) {
    for (int i = 0; i < 1000; i++) conns[i] = open_conn();
    for (int i = 0; i < 1000; i++) activate(conns[i]);
    rename_conn(conns[617]);
    return conns[617]->state != 0x4241;
}

// query: SELECT count(*), count(DISTINCT object_id), max(old_value), min(new_value) FROM traced_writes WHERE function = 'activate'
// expect: 1000|1000|0|2
// query: SELECT (SELECT old_value FROM traced_writes WHERE function IS NOT 'activate' ORDER BY id), (SELECT new_value FROM traced_writes ORDER BY id DESC)
// expect: 2|16961
// query: SELECT DISTINCT w.address - o.address, (SELECT count(*) FROM objects WHERE function = 'open_conn' AND id < o.id) FROM traced_writes w JOIN objects o ON o.id = w.object_id WHERE w.function IS NOT 'activate'
// expect: 16|617
// query: SELECT function FROM frames WHERE stack_id = (SELECT stack_id FROM traced_writes ORDER BY id DESC) AND file LIKE '%/trace_a_field_overrun.c' ORDER BY depth
// expect: label
// expect: rename_conn
// expect: main
