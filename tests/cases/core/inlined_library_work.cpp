// The work of inlined library code is found at the line that called it.
// cc: -O2
// memq: --collect=variables,cache
#include <atomic>

std::atomic<int> counter, other;

int main() {
    for (int i = 0; i < 700; i++) counter++;
    for (int i = 0; i < 300; i++) other++;
    return 0;
}

// query: SELECT function, line, object_kind, writes FROM inlined_work WHERE writes ORDER BY line
// expect: main|9|global|700
// expect: main|10|global|300
// query: SELECT line, sum(instructions) FROM inlined_work GROUP BY line
// expect: 9|700
// expect: 10|300
// query: SELECT line, variable, writes FROM inlined_variable_accesses ORDER BY line
// expect: 9|counter|700
// expect: 10|other|300
// query: SELECT line, field, writes FROM inlined_field_accesses ORDER BY line
// expect: 9|_M_i|700
// expect: 10|_M_i|300
