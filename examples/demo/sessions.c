// A toy login server with two faults: it never forgets a session, and each session's buffer is far larger
// than its use. Each line of input is a number of logins to serve.
#include <stdio.h>
#include <stdlib.h>

enum { GREETING_CAPACITY = 8192, BUCKETS = 256 };

struct session {
    struct session *next;
    char *greeting;
};

static struct session *open_sessions[BUCKETS];

static char *make_greeting(long user) {
    char *greeting = malloc(GREETING_CAPACITY);
    if (!greeting) abort();
    snprintf(greeting, GREETING_CAPACITY, "Welcome back, user %ld", user);
    return greeting;
}

static void log_in(long user) {
    struct session *session = malloc(sizeof *session);
    if (!session) abort();
    struct session **bucket = &open_sessions[user % BUCKETS];
    *session = (struct session){.next = *bucket, .greeting = make_greeting(user)};
    *bucket = session;
}

int main(void) {
    long users = 0;
    for (char line[32]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        for (long logins = strtol(line, NULL, 10); logins > 0; logins--) log_in(++users);
        printf("served %ld logins so far\n", users);
    }
    return 0;
}
