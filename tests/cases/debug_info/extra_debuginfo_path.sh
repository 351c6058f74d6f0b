#!/bin/bash
# A stripped program gets its names and lines from a debug file under --extra-debuginfo-path.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.c <<'END'
#include <stdlib.h>
void *volatile block;
__attribute__((noipa)) static void reserve(void) {
    block = malloc(555);
}
int main(void) { reserve(); }
END
gcc -g -O1 app.c -o app

# Valgrind looks under the extra path, in the binary's own folder, for the name in its debug link.
here=$(pwd -P)
mkdir -p "symbols$here"
objcopy --only-keep-debug app "symbols$here/app.debug"
objcopy --strip-all --add-gnu-debuglink="symbols$here/app.debug" app

memq run -q --extra-debuginfo-path="$here/symbols" -o profile -- ./app
expect 'reserve|app.c|4' "SELECT function, short_path(file), line FROM sites WHERE max_size = 555"
