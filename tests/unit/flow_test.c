// Holds --collect=flow against a model that keeps everything for every byte.
#include "memq/analyses/flow/server/contention.h"
#include "memq/analyses/flow/tool/accesses.h"
#include "memq/analyses/flow/tool/storage.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/mappings.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/run/write/run.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/recording/shadow/write/contents.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

// The memory is a mapping and then a data segment, which has a variable in every PERIOD bytes.
enum { HALF = 1536, SIZE = 2 * HALF, PERIOD = 96, VARIABLE_SIZE = 70, VARIABLES = HALF / PERIOD };
enum { FUNCTION_IDS = 5, THREAD_IDS = 4, LINES = SIZE / CACHE_LINE, STEPS = 20000 };
enum { WORD = 8, MAX_SERIES = 10 };
enum { VIA_STACK, VIA_MAPPING, VIA_GAP, VIA_VARIABLE, VIAS = VIA_VARIABLE + VARIABLES };

struct figures {
    uint64_t bytes, fresh_bytes, addresses;
};

static struct model {
    struct byte {
        uint8_t function, thread;
        bool is_read[FUNCTION_IDS];
    } bytes[SIZE];
    struct figures flows[FUNCTION_IDS][FUNCTION_IDS][VIAS];
    bool seen[FUNCTION_IDS][FUNCTION_IDS][VIAS][SIZE];
    uint64_t thread_flows[THREAD_IDS][THREAD_IDS];
    bool touched[SIZE][THREAD_IDS][DIRECTIONS];
    uint64_t line_writes[LINES];
} model;

static uint64_t base;
static uint32_t access_site;
static struct flow_accessor accessors[FUNCTION_IDS];

static uint32_t add_access_site(void) {
    struct basic_block bb = {.address = 1, .instruction_count = 1, .access_site_count = MAX_SERIES};
    struct access_site sites[MAX_SERIES];
    for (int i = 0; i < MAX_SERIES; i++) sites[i] = (struct access_site){.kind = ACCESS_DYNAMIC};
    return BASIC_BLOCKS[basic_blocks_intern(&bb, (const uint8_t[]){1}, sites)].first_access_site;
}

// The memory lies across two chunks, and for odd seeds across the end of the directory.
static void begin(int seed) {
    recorder_begin(0, seed);
    flow_init();
    access_site = add_access_site();
    base = (seed % 2 ? DIRECTORY_LIMIT : 1 << 20) - 1024;
    mappings_map(event_at(code_location(1, 0, false)), base, HALF, 0);
    mappings_add_segment(event_now(), base + HALF, HALF);
    struct module module = {.bias = base + HALF, .start = base + HALF, .end = base + SIZE};
    struct span variables[VARIABLES];
    for (uint64_t i = 0; i < VARIABLES; i++)
        variables[i] = (struct span){i * PERIOD, i * PERIOD + VARIABLE_SIZE};
    storage_add_module(arena_append(REGION_MODULES, &module, sizeof module), variables, VARIABLES);
    for (uint32_t id = 0; id < FUNCTION_IDS; id++) accessors[id] = flow_accessor(id, false);
}

static int via_in_segment(uint64_t offset) {
    return offset % PERIOD < VARIABLE_SIZE ? VIA_VARIABLE + offset / PERIOD : VIA_GAP;
}

static void model_read(unsigned at, int function, int via) {
    struct byte *byte = &model.bytes[at];
    struct figures *flow = &model.flows[byte->function][function][via];
    bool *seen = &model.seen[byte->function][function][via][at];
    flow->bytes++;
    flow->fresh_bytes += !byte->is_read[function];
    flow->addresses += !*seen;
    *seen = byte->is_read[function] = true;
    model.thread_flows[byte->thread][NOW->thread]++;
}

static void model_touch(unsigned start, unsigned size, enum direction direction, int function,
                        bool is_stack) {
    int thread = NOW->thread;
    bool counts = !ACCOUNTING->is_counting_off;
    for (unsigned at = start; at < start + size; at++) {
        if (direction == WRITE) model.bytes[at] = (struct byte){.function = function, .thread = thread};
        if (!counts) continue;
        model.touched[at][thread][direction] = true;
        if (direction == WRITE)
            model.line_writes[at / CACHE_LINE] += at == start || at % CACHE_LINE == 0;
        else
            model_read(at, function,
                       is_stack       ? VIA_STACK
                       : start < HALF ? VIA_MAPPING
                                      : via_in_segment(at - HALF));
    }
}

static void touch(unsigned start, unsigned size, enum direction direction) {
    int function = 1 + random_below(FUNCTION_IDS - 1);
    bool is_stack = !random_below(8);
    flow_resume();
    flow_handler_for(size, direction, is_stack)(base + start, &accessors[function],
                                                site_and_size(access_site, size));
    model_touch(start, size, direction, function, is_stack);
}

static void push_or_pop(void) {
    unsigned size = WORD * (2 + random_below(MAX_SERIES - 1)), start = random_below(SIZE - size + 1);
    int function = 1 + random_below(FUNCTION_IDS - 1);
    enum direction direction = random_below(DIRECTIONS);
    if (random_below(8)) start -= start % WORD;
    flow_resume();
    if (direction == READ)
        flow_record_pops(base + start, &accessors[function], site_and_size(access_site, size));
    else
        flow_record_pushes(base + start + size - WORD, &accessors[function],
                           site_and_size(access_site, size));
    for (unsigned at = start; at < start + size; at += WORD) model_touch(at, WORD, direction, function, true);
}

static void touch_anything(void) {
    if (!random_below(5)) push_or_pop();
    unsigned size = random_below(10) ? 1U << random_below(6) : 1 + random_below(200);
    unsigned start = random_below(SIZE - size + 1);
    if (random_below(4)) start -= start % size;
    touch(start, size, random_below(3) ? READ : WRITE);
}

// As realloc does: in place, or from one third of the mapping to another.
static void resize_anything(void) {
    enum { ROOM = HALF / 3, SLACK = 8 * GRANULE };
    uint64_t from = random_below(3) * ROOM + random_below(8) * GRANULE, old_size = random_below(ROOM - SLACK);
    uint64_t to = random_below(3) * ROOM + random_below(8) * GRANULE, size = random_below(ROOM - SLACK);
    if (to / ROOM == from / ROOM) to = from;
    contents_resized(base + to, size, base + from, old_size);
    for (uint64_t i = 0; i < size; i++)
        model.bytes[to + i] = i < old_size ? model.bytes[from + i] : (struct byte){0};
}

static void run_thread(uint32_t id) {
    while (THREAD_COUNT <= id) run_add_thread(NOW->clock);
    NOW->thread = id;
}

static int via_of(uint32_t storage) {
    if (!is_global_storage(storage)) return is_real_site(storage) ? VIA_MAPPING : VIA_STACK;
    const struct flow_global *global = &FLOW_GLOBALS[storage - FIRST_GLOBAL_STORAGE];
    return global->module ? via_in_segment(global->start - base - HALF) : VIA_GAP;
}

static void check_flows(void) {
    static struct figures flows[FUNCTION_IDS][FUNCTION_IDS][VIAS];
    for (const struct flow *flow = FLOWS + 1; flow < FLOWS + FLOW_COUNT; flow++) {
        struct figures *sum = &flows[flow->producer][flow->consumer][via_of(flow->storage)];
        sum->bytes += flow->bytes;
        sum->fresh_bytes += flow->fresh_bytes;
        sum->addresses += flow->addresses;
    }
    ck_assert_uint_gt(FLOW_COUNT, 100);
    ck_assert_mem_eq(flows, model.flows, sizeof flows);
    uint64_t thread_flows[THREAD_IDS][THREAD_IDS] = {0};
    for (const struct thread_flow *flow = THREAD_FLOWS + 1; flow < THREAD_FLOWS + THREAD_FLOW_COUNT; flow++)
        thread_flows[flow->producer][flow->consumer] = flow->bytes;
    ck_assert_mem_eq(thread_flows, model.thread_flows, sizeof thread_flows);
}

START_TEST(flows_match_the_model) {
    begin(_i);
    for (int i = 0; i < STEPS; i++) {
        touch_anything();
        if (!random_below(100)) resize_anything();
        if (i > STEPS / 4 && !random_below(200)) run_thread(1 + random_below(THREAD_IDS - 1));
        if (!random_below(100)) ACCOUNTING->is_counting_off = !random_below(8);
    }
    check_flows();
}
END_TEST

static struct line_sharing sharing_of(unsigned line) {
    for (uint32_t id = 1; id < SHARED_LINE_COUNT; id++)
        if (SHARED_LINES[id].address == base + (uint64_t)line * CACHE_LINE)
            return line_sharing_of(&SHARED_LINES[id]);
    return (struct line_sharing){0};
}

static void check_line(unsigned line) {
    unsigned users = 0;
    bool passes_data = false;
    for (unsigned at = line * CACHE_LINE; at < (line + 1) * CACHE_LINE; at++) {
        unsigned readers = 0, writers = 0;
        for (int thread = 0; thread < THREAD_IDS; thread++) {
            readers |= model.touched[at][thread][READ] << thread;
            writers |= model.touched[at][thread][WRITE] << thread;
        }
        users |= readers | writers;
        passes_data |= writers && __builtin_popcount(readers | writers) > 1;
    }
    struct overlap whole = sharing_of(line).whole;
    ck_assert_int_eq(is_shared(&whole), __builtin_popcount(users) > 1 && model.line_writes[line]);
    if (!is_shared(&whole)) return;
    ck_assert_uint_eq(whole.threads, __builtin_popcount(users));
    ck_assert_uint_eq(whole.writes, model.line_writes[line]);
    ck_assert_int_eq(is_falsely_shared(&whole), !passes_data);
}

// So few accesses leave lines of every sort.
START_TEST(shared_lines_match_the_model) {
    begin(_i);
    for (int i = 0; i < _i * 10; i++) touch(random_below(HALF / 8) * 8, 8, READ);
    for (int i = 0; i < 3 * LINES; i++) {
        touch_anything();
        if (!random_below(8)) run_thread(1 + random_below(THREAD_IDS - 1));
    }
    ck_assert_uint_gt(SHARED_LINE_COUNT, 1);
    for (unsigned line = 0; line < LINES; line++) check_line(line);
}
END_TEST

// Accesses lie within a line, where each is counted once.
START_TEST(counters_match_the_model) {
    static uint64_t expected[HALF][THREAD_IDS][DIRECTIONS], counted[HALF][THREAD_IDS][DIRECTIONS];
    begin(_i);
    run_thread(2);
    for (int i = 0; i < STEPS; i++) {
        unsigned size = random_below(10) ? 1U << random_below(6) : 1 + random_below(CACHE_LINE);
        unsigned start = random_below(4) * CACHE_LINE + random_below(CACHE_LINE - size + 1);
        enum direction direction = random_below(DIRECTIONS);
        flow_resume();
        flow_handler_for(size, direction, false)(base + start, &accessors[1],
                                                 site_and_size(access_site, size));
        expected[start][NOW->thread][direction]++;
        if (!random_below(500)) run_thread(1 + random_below(THREAD_IDS - 1));
    }
    for (const struct line_counter *counter = LINE_COUNTERS + 1; counter < LINE_COUNTERS + LINE_COUNTER_COUNT;
         counter++)
        for (uint64_t i = 0; i < CACHE_LINE / counter->stride; i++)
            counted[counter->start + i * counter->stride - base][counter->key.thread]
                   [counter->key.direction] += counter->counts[i];
    ck_assert_mem_eq(counted, expected, sizeof expected);
}
END_TEST

START_TEST(a_block_that_is_reused_is_not_shared) {
    begin(0);
    touch(GRANULE, GRANULE, WRITE);
    contents_renewed(base + GRANULE, base + CACHE_LINE);
    run_thread(2);
    touch(GRANULE, GRANULE, WRITE);
    ck_assert_uint_eq(SHARED_LINE_COUNT, 0);
}
END_TEST

START_TEST(threads_that_read_alike_have_one_record) {
    enum { READERS = 200, READ_LINES = HALF / CACHE_LINE };
    begin(0);
    flow_handler_for(HALF, WRITE, false)(base, &accessors[1], site_and_size(access_site, HALF));
    for (uint32_t thread = 2; thread < 2 + READERS; thread++) {
        run_thread(thread);
        flow_resume();
        flow_handler_for(HALF, READ, false)(base, &accessors[2], site_and_size(access_site, HALF));
    }
    for (unsigned line = 0; line < READ_LINES; line++)
        ck_assert_uint_eq(sharing_of(line).whole.threads, 1 + READERS);
    ck_assert_uint_eq(REGION_LENGTH(struct line_use, REGION_LINE_USES), 1 + READ_LINES + 1);
}
END_TEST

START_TEST(untouched_memory_has_no_shadow) {
    begin(0);
    touch(0, 1, WRITE);
    uint64_t before = ARENA->used[REGION_FLOW_CHUNKS];
    contents_resized(2ULL << 30, 1 << 30, 1 << 30, 1 << 29);
    ck_assert_uint_eq(ARENA->used[REGION_FLOW_CHUNKS], before);
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("flow");
    tcase_add_loop_test(tests, flows_match_the_model, 0, 10);
    tcase_add_loop_test(tests, shared_lines_match_the_model, 0, 20);
    tcase_add_loop_test(tests, counters_match_the_model, 0, 6);
    tcase_add_test(tests, a_block_that_is_reused_is_not_shared);
    tcase_add_test(tests, threads_that_read_alike_have_one_record);
    tcase_add_test(tests, untouched_memory_has_no_shadow);
    return run_tests("flow", tests);
}
