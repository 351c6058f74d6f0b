// The analyses record only inside a toggled function, and claim nothing about what happened while they slept.
// memq: --collect=all --toggle-collect=handle
// cc: -O0
// cc: -O1
#define NOIPA __attribute__((noipa))

static volatile int table[64], total;

NOIPA static void fill(void) {
    for (int i = 0; i < 64; i++) table[i] = i;
}

NOIPA static void sum(int count) {
    for (int i = 0; i < count; i++) total = table[i];
}

NOIPA static void overwrite(void) {
    for (int i = 0; i < 64; i++) table[i] = 0;
}

NOIPA static void handle(int fills) {
    if (fills) fill();
    sum(fills ? 64 : 10);
}

int main(void) {
    fill(), sum(64);
    handle(1);
    overwrite(), sum(64);
    handle(0);
    return 0;
}

// query: SELECT function, entries, iterations FROM loops ORDER BY 1
// expect: fill|1|64
// expect: sum|2|74
// query: SELECT reads, writes FROM variables WHERE name = 'table'
// expect: 74|64
// query: SELECT producer, sum(bytes) FROM variable_flows WHERE consumer = 'sum' AND variable = 'table' GROUP BY 1 ORDER BY 1
// expect: |40
// expect: fill|256
// query: SELECT sum(f.bytes) FROM context_flows f JOIN contexts p ON p.id = producer_context_id JOIN contexts c ON c.id = consumer_context_id WHERE p.function = 'fill' AND c.function = 'sum'
// expect: 256
// query: SELECT DISTINCT function FROM function_misses WHERE branches ORDER BY 1
// expect: fill
// expect: handle
// expect: sum
// query: SELECT calls FROM functions WHERE name = 'sum'
// expect: 4
