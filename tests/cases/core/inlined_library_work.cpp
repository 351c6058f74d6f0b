// The work of inlined library code is found at the line that called it.
// cc: -O2
#include <atomic>

std::atomic<int> counter, other;

int main() {
    for (int i = 0; i < 700; i++) counter++;
    for (int i = 0; i < 300; i++) other++;
    return 0;
}

// query: SELECT function, line, object_kind, writes FROM inlined_work WHERE writes ORDER BY line
// expect: main|8|global|700
// expect: main|9|global|300
// query: SELECT line, sum(instructions) FROM inlined_work GROUP BY line
// expect: 8|700
// expect: 9|300
