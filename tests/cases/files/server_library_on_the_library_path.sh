#!/bin/bash
# A memq whose server finds one of its libraries only through LD_LIBRARY_PATH still saves a profile.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

# In a copy of the installation, the server asks for SQLite under a name that only ./lib has.
mkdir -p copy/bin copy/libexec lib
cp "$(command -v memq)" copy/bin
cp -a "$(memq --tool-dir)/." copy/libexec/memq
server=copy/libexec/memq/memq-server
cp "$(ldd $server | awk '$1 == "libsqlite3.so.0" { print $3 }')" lib/libsqlite3.so.X
LC_ALL=C sed -i 's/libsqlite3\.so\.0/libsqlite3.so.X/g' $server

LD_LIBRARY_PATH=$PWD/lib copy/bin/memq run -q -o profile -- /bin/true
expect '/bin/true|exited' "SELECT command, state FROM process"

# So does a later program that has lost the variable and the directory that it starts from.
LD_LIBRARY_PATH=lib copy/bin/memq run -q --trace-children=yes -o child -- env -C / -u LD_LIBRARY_PATH /bin/true
[ "$(memq sql --list child.1 'SELECT command FROM process')" = /bin/true ]

# Without it, memq names the library.
status=0
copy/bin/memq run -q -o profile -- /bin/true 2> said || status=$?
[ $status = 125 ]
grep -q 'libsqlite3.so.X' said

# A library that is the program's own, under the name of one of the server's, does no harm.
mkdir own
gcc -shared -x c /dev/null -o own/libdw.so.1
LD_LIBRARY_PATH=$PWD/own memq run -q -o profile -- /bin/echo own > printed
expect '/bin/echo own|exited' "SELECT command, state FROM process"
