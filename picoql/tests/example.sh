#!/bin/sh
# The example program answers its own client, and the Python client that docs/reference/protocol.md prints.
set -eu
protocol=$(dirname "$0")/../../docs/reference/protocol.md
work=$(mktemp -d)
picoql/example/jobs "$work/socket" &
server=$!
trap 'kill $server; wait $server; rm -r "$work"' EXIT

tries=0
until picoql/example/jobs "$work/socket" 'SELECT sum(jobs) FROM backlog' | grep ' 100 '; do
    [ $((tries += 1)) -lt 200 ]
    sleep 0.05
done

sed -n '/^...python$/,/^...$/p' "$protocol" | sed '1d;$d' >"$work/client.py"
[ "$(grep -c . "$work/client.py")" -le 10 ]
[ "$(python3 "$work/client.py" "$work/socket" 'SELECT count(*) AS n FROM jobs')" = "{'n': 100}" ]
python3 "$work/client.py" "$work/socket" 'SELECT * FROM absent' 2>&1 | grep 'no such table'
