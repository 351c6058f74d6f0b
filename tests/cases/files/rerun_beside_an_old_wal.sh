#!/bin/bash
# A rerun's profile is whole and its own, though a viewer left a write-ahead log beside the old one.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.c <<'END'
#include <stdlib.h>
void *volatile block;
int main(int argc, char **argv) {
    for (int i = 0; i < atoi(argv[1]); i++) block = malloc(32);
    return 0;
}
END
gcc -g -O1 app.c -o app
memq run -q -o profile -- ./app 20000
sqlite3 profile 'PRAGMA journal_mode = wal' '.dbconfig no_ckpt_on_close on' \
    'CREATE TABLE notes AS SELECT * FROM objects' > log
[ -s profile-wal ]

memq run -q -o profile -- ./app 10
expect './app 10|10' "SELECT command, allocs FROM process"
[ "$(sqlite3 profile 'PRAGMA integrity_check' "SELECT name FROM sqlite_schema WHERE name = 'notes'")" = ok ]
