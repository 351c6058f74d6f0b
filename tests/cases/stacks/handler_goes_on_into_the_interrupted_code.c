// A signal handler's stack goes on into the code that it interrupted, through a second handler too.
#include <signal.h>
#include <stdlib.h>

static void *volatile block;
static volatile int depth;

// NOLINTNEXTLINE(bugprone-signal-handler): only `raise` sends it.
__attribute__((noipa)) static void on_second(int number) { block = malloc(100 + number - SIGUSR2); }

__attribute__((noipa)) static void on_first(int number) { raise(number - SIGUSR1 + SIGUSR2); }

__attribute__((noipa)) static void descend(void) {
    if (++depth < 30)
        descend();
    else
        raise(SIGUSR1);
    depth--;
}

__attribute__((noipa)) static void serve(void) { descend(); }

int main(void) {
    signal(SIGUSR1, on_first);
    signal(SIGUSR2, on_second);
    serve();
    return 0;
}

// query: SELECT f.function FROM sites s JOIN frames f USING (stack_id) WHERE s.max_size = 100 AND NOT f.in_runtime GROUP BY 1 ORDER BY min(f.depth)
// expect: on_second
// expect: on_first
// expect: descend
// expect: serve
// expect: main
