# shellcheck shell=bash
# What the walk-throughs share: a scratch directory to work in, and a way to show each command as it runs.
set -euo pipefail

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"

explain() { printf '\n# %s\n' "$*"; }

announce() {
    local word
    printf '$'
    for word; do
        if [[ $word == *[\ *]* ]]; then printf ' "%s"' "$word"; else printf ' %s' "$word"; fi
    done
    echo
}

show() {
    announce "$@"
    "$@"
}
