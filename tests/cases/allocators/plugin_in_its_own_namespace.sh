#!/bin/bash
# A block that a plugin allocates in a dlmopen namespace of its own is recorded.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > plugin.c <<'END'
#include <stdlib.h>
void *volatile state;
void start(void) { state = malloc(4321); }
END
cat > host.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
int main(void) {
    void *plugin = dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "start"))();
    return 0;
}
END
gcc -g -O1 -shared -fPIC plugin.c -o plugin.so
gcc -g host.c -o host
memq run -q -o profile -- ./host
expect '1|4321' "SELECT sum(allocs), sum(live_bytes) FROM sites WHERE kind = 'heap' AND function = 'start'"
