#!/bin/bash
# The script `growth` names a cache that grows all along and is destroyed before exit, and not a steady buffer.
set -eu
fail() { echo "$*"; exit 1; }

cat > app.cpp <<'END'
#include <map>
#include <string>
#include <vector>
int main() {
    std::vector<char> steady(8 << 20);
    std::map<int, std::string> cache;
    for (int i = 0; i < 10000; i++) {
        cache[i].assign(500, 'x');
        for (volatile int k = 0; k < 500; k = k + 1) steady[k] = i;
    }
    return cache.size() != 10000;
}
END
g++ -g -O2 app.cpp -o app
memq run -q -o profile -- ./app
memq script --csv profile growth > growth.csv

grep -qF 'main (app.cpp:8)' growth.csv || fail "the cache is not named: $(cat growth.csv)"
! grep -qF 'main (app.cpp:5)' growth.csv || fail "the steady buffer is named: $(cat growth.csv)"
