#!/bin/bash
# A run that starts as soon as one with a large heap has ended replaces its profile, every time.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.c <<'END'
#include <stdlib.h>
char *volatile block;
int main(int argc, char **argv) {
    for (int i = atoi(argv[1]); i > 0; i--) *(block = malloc(64)) = 1;
    return 0;
}
END
gcc -g -O1 app.c -o app

# A server with much memory to give back exits slowly. In this copy of the installation, each one does.
cat > linger.c <<'END'
#include <unistd.h>
__attribute__((destructor)) static void linger(void) { sleep(2); }
END
gcc -shared -fPIC linger.c -o linger.so
mkdir -p slow/bin slow/libexec
cp "$(command -v memq)" slow/bin
cp -a "$(memq --tool-dir)/." slow/libexec/memq
server=$PWD/slow/libexec/memq/memq-server
mv "$server" "$server.real"
cat > "$server" <<END
#!/bin/sh
ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/linger.so exec $server.real "\$@"
END
chmod +x "$server"

for first in memq memq memq slow/bin/memq; do
    $first run -q -o profile -- ./app 500000
    memq run -q -o profile -- ./app 0
    expect './app 0' "SELECT command FROM process"
    [ "$(echo profile*)" = profile ]
done
