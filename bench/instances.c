// instances COUNT: a list of that many typed blocks, a quarter of them in each state. Then it answers each
// line of input with a line, so that a client can move it to a new instant.
#include <stdio.h>
#include <stdlib.h>

struct conn {
    enum { IDLE, READING, WRITING, CLOSING } state;
    long id;
    char name[16];
    struct conn *next;
};

struct conn *conns;

int main(int count, char **arguments) {
    for (long id = count > 1 ? strtol(arguments[1], NULL, 10) : 0; id > 0; id--) {
        struct conn *conn = malloc(sizeof *conn);
        if (!conn) abort();
        *conn = (struct conn){id % 4, id, "peer", conns};
        conns = conn;
    }
    char line[80];
    do {
        puts("ready");
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin));
    return 0;
}
