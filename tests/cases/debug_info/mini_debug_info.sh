#!/bin/bash
# A stripped program's static functions get their names from the symbols in its .gnu_debugdata.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.c <<'END'
#include <stdlib.h>
void *volatile block;
__attribute__((noipa)) static void reserve(void) { block = malloc(555); }
int main(void) { reserve(); }
END
gcc -O1 app.c -o app
objcopy --only-keep-debug app symbols
objcopy --strip-all --keep-symbol=reserve --keep-symbol=main symbols
xz symbols
objcopy --strip-all --add-section .gnu_debugdata=symbols.xz app

memq run -q -o profile -- ./app
expect reserve "SELECT function FROM sites WHERE max_size = 555"
expect 1 "SELECT calls FROM functions WHERE name = 'reserve'"
