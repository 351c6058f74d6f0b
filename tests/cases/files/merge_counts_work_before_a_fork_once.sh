#!/bin/bash
# Merged totals count what a parent did before it forked once, in `process` and in `sites`.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.c <<'END'
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
void *volatile block;
__attribute__((noipa)) static void prepare(void) {
    for (int i = 0; i < 100; i++) block = malloc(1000);
}
__attribute__((noipa)) static void serve(void) {
    for (int i = 0; i < 10; i++) block = malloc(50);
}
int main(void) {
    prepare();
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) return serve(), 0;
        wait(NULL);
    }
    return 0;
}
END
gcc -g -O1 app.c -o app
memq run -q -o 'part.%p' -- ./app
memq merge -o profile part.* 2> log
expect 4 "SELECT count(*) FROM processes"
expect '130|101500' "SELECT allocs, allocated_bytes FROM process"
expect $'prepare|100|100000\nserve|30|1500' "SELECT function, sum(allocs), sum(allocated_bytes) FROM sites
                                            WHERE kind = 'heap' GROUP BY 1 ORDER BY 1"
