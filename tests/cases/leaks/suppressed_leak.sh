#!/bin/bash
# A lost block that a Memcheck:Leak entry matches is `suppressed`, and no_leaks passes over it.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.c <<'END'
#include <stdlib.h>
void *volatile last;
__attribute__((noipa)) void vendor_init(void) { last = malloc(64); }
int main(void) {
    vendor_init();
    last = malloc(1);
    return 0;
}
END
cat > known.supp <<'END'
{
   known
   Memcheck:Leak
   fun:malloc
   fun:vendor_init
}
END
gcc -g -O1 app.c -o app
memq run -q --suppressions=known.supp -o profile -- ./app
expect suppressed "SELECT kind FROM leaks WHERE size = 64"
expect 0 "SELECT count(*) FROM findings WHERE kind = 'leak'"
memq check profile no_leaks
