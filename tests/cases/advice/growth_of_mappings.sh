#!/bin/bash
# The script `growth` names a line that maps more and more, and not one that unmaps what it maps.
set -eu
fail() { echo "$*"; exit 1; }

cat > app.c <<'END'
#include <string.h>
#include <sys/mman.h>
#define SIZE (256 << 10)
#define MAP() mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
char *volatile arenas[100];
int main(void) {
    for (int i = 0; i < 100; i++) {
        arenas[i] = MAP();
        char *passing = MAP();
        munmap(memset(passing, 1, 4096), SIZE);
        for (int k = 0; k < SIZE; k += 16) ((volatile char *)arenas[i])[k] = 1;
    }
    return 0;
}
END
gcc -g -O1 app.c -o app
memq run -q -o profile -- ./app
memq script --csv profile growth > growth.csv

grep -qF 'main (app.c:8)' growth.csv || fail "the arenas are not named: $(cat growth.csv)"
! grep -qF 'main (app.c:9)' growth.csv || fail "the passing mapping is named: $(cat growth.csv)"
