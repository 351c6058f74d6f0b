// The leak scan on a simulated memory: chosen cases, and random ones against a naive model.
#include <string.h>

#include "memq/common/array.h"
#include "memq/reach/reach.h"
#include "tests/unit/run_tests.h"

enum {
    BASE = 0x100000,
    PAGE = 4096,
    MILLION = 1000000,
    MEMORY_SIZE = 16 * MILLION,
    MAX_BLOCKS = 48,
    FAR = 1000
};

static uint64_t memory[MEMORY_SIZE / 8];
static struct reach_block blocks[MILLION];
static uint64_t registers[4];
static struct reach_root roots[2];
static struct reach_input input;
static struct reach_result result;
static uint64_t unreadable_page;
static size_t reads;
static int allocations_left = -1;

void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *items, size_t count, size_t size);
static bool may_allocate(void) { return allocations_left < 0 || allocations_left-- > 0; }
void *__wrap_calloc(size_t count, size_t size) { return may_allocate() ? __real_calloc(count, size) : NULL; }
void *__wrap_reallocarray(void *items, size_t count, size_t size) {
    return may_allocate() ? __real_reallocarray(items, count, size) : NULL;
}

static uint64_t *word(uint64_t address) { return &memory[(address - BASE) / 8]; }

static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    (void)context;
    reads++;
    uint64_t end = address < unreadable_page + PAGE ? unreadable_page : BASE + MEMORY_SIZE;
    if (address >= end) return 0;
    if (size > end - address) size = end - address;
    memcpy(buffer, word(address), size);
    return size;
}

static void set_up(void) {
    roots[0] = (struct reach_root){.words = registers, .size = sizeof registers};
    input = (struct reach_input){
        .blocks = blocks, .roots = roots, .root_count = 1, .callbacks.read = read_memory};
}

static void tear_down(void) { reach_result_deinit(&result); }

static uint64_t add_block(uint64_t address, uint64_t size) {
    blocks[input.block_count++] = (struct reach_block){address, size};
    return address;
}

static const struct reach_verdict *scan(void) {
    tear_down();
    if (reach_scan(&input, &result) != REACH_OK) ck_abort_msg("the scan failed");
    return result.verdicts;
}

static enum reach_kind kind_through(uint64_t pointer) {
    registers[0] = pointer;
    return scan()[0].kind;
}

START_TEST(heuristics_explain_interior_pointers) {
    uint64_t block = add_block(BASE, 56), vtable = BASE + PAGE, code = BASE + 2 * PAGE;
    ck_assert_int_eq(kind_through(block + 8), REACH_POSSIBLE);
    ck_assert_int_eq(kind_through(block + 56), REACH_DEFINITE);
    *word(block) = 48;
    ck_assert_int_eq(kind_through(block + 8), REACH_REACHABLE);  // length64
    *word(block) = 3;
    ck_assert_int_eq(kind_through(block + 8), REACH_REACHABLE);  // newarray
    *word(block) = 5;
    ck_assert_int_eq(kind_through(block + 8), REACH_POSSIBLE);
    ck_assert_int_eq(kind_through(block + 24), REACH_POSSIBLE);
    *word(block + 8) = 31;
    ck_assert_int_eq(kind_through(block + 24), REACH_REACHABLE);  // stdstring

    input.mappings = (struct reach_mapping[]){{vtable, code, false}, {code, code + PAGE, true}};
    input.mapping_count = 2;
    *word(block) = *word(block + 32) = vtable;
    *word(vtable) = code;
    ck_assert_int_eq(kind_through(block + 32), REACH_POSSIBLE);
    *word(vtable + 16) = code + 5;
    ck_assert_int_eq(kind_through(block + 32), REACH_REACHABLE);  // multipleinheritance
    ck_assert_int_eq(kind_through(block + 40), REACH_POSSIBLE);
    input.mappings = NULL;
}
END_TEST

START_TEST(disguised_pointers_hold_weakly) {
    uint64_t holder = registers[0] = add_block(BASE, 17), held = add_block(BASE + 48, 1000);
    *word(held) = add_block(BASE + PAGE + 16, 8);
    for (int offset = 1; offset <= 9; offset++) {
        memset(word(holder), 0, 24);
        memcpy((char *)word(holder) + offset, &held, sizeof held);
        enum reach_kind kind = offset == 8 ? REACH_REACHABLE : REACH_POSSIBLE;
        ck_assert(scan()[1].kind == kind && result.verdicts[2].kind == kind &&
                  result.verdicts[1].held_by == 0);
        ck_assert(result.pointers[0].byte_offset == (uint64_t)offset && result.pointers[1].from == 1);
    }
    memset(word(holder), 0, 24);
    *word(holder + 8) = (held + 208) >> 8;  // A small number, which from a byte before points into the block.
    ck_assert_int_eq(scan()[1].kind, REACH_DEFINITE);
    registers[1] = held | 0xfff9ULL << 48 | 1ULL << 47 | 3;
    ck_assert(scan()[1].kind == REACH_POSSIBLE && result.verdicts[1].root_position == 1);
}
END_TEST

START_TEST(nested_blocks_are_judged_apart_from_their_host) {
    uint64_t host = add_block(BASE, 256), first = add_block(BASE + 16, 32), second = add_block(BASE + 64, 32);
    *word(host + 128) = add_block(BASE + 256, 8);
    *word(second) = add_block(BASE + 272, 8);
    registers[0] = first;
    const struct reach_verdict *verdicts = scan();
    ck_assert(verdicts[0].kind == REACH_REACHABLE && verdicts[0].held_by == 1 && verdicts[3].held_by == 0);
    ck_assert(verdicts[2].kind == REACH_DEFINITE && verdicts[4].kind == REACH_INDIRECT);
    ck_assert_uint_eq(verdicts[1].retained_bytes, 256 - 32 + 8);
    ck_assert_int_eq(kind_through(host + 100), REACH_POSSIBLE);
    ck_assert_int_eq(result.verdicts[1].kind, REACH_DEFINITE);
}
END_TEST

START_TEST(unreadable_pages_are_skipped) {
    uint64_t large = registers[2] = add_block(BASE, 3 * PAGE);
    unreadable_page = large + PAGE;
    *word(unreadable_page) = add_block(BASE + 3 * PAGE, 8);
    *word(unreadable_page + PAGE) = add_block(BASE + 4 * PAGE, 0);
    const struct reach_verdict *verdicts = scan();
    ck_assert_int_eq(verdicts[1].kind, REACH_DEFINITE);
    ck_assert(verdicts[2].kind == REACH_REACHABLE && verdicts[2].held_by == 0 &&
              verdicts[2].root_position == 2);
}
END_TEST

static uint64_t skip_all_but_first_page(void *context, uint64_t address, uint64_t end) {
    (void)context;
    return address < BASE + PAGE ? address : end;
}

static bool is_second_word(void *context, uint32_t block, uint64_t byte_offset) {
    (void)context, (void)block;
    return byte_offset == 8;
}

START_TEST(untouched_and_stale_memory_holds_nothing) {
    input.callbacks.next_touched = skip_all_but_first_page;
    input.callbacks.is_written = is_second_word;
    registers[0] = add_block(BASE, 16);
    *word(BASE) = add_block(BASE + 16, 16);
    *word(BASE + 8) = add_block(BASE + 32, (uint64_t)1 << 40);
    const struct reach_verdict *verdicts = scan();
    ck_assert_int_eq(verdicts[1].kind, REACH_DEFINITE);
    ck_assert_uint_eq(verdicts[0].retained_bytes, 16 + ((uint64_t)1 << 40));
    ck_assert_uint_eq(reads, 2);  // A lost block has everything read again.
}
END_TEST

static bool has_read_anything(void *context, uint64_t bytes_read) {
    (void)context;
    return bytes_read > 0;
}

START_TEST(a_long_list_takes_few_reads) {
    for (int i = 0; i < MILLION; i++) *word(add_block(BASE + 16 * i, 16)) = BASE + 16 * (i + 1);
    *word(blocks[MILLION - 1].address) = BASE;
    ck_assert(scan()[0].kind == REACH_DEFINITE && result.verdicts[MILLION - 1].kind == REACH_INDIRECT);
    ck_assert_uint_eq(result.verdicts[1].retained_bytes, MEMORY_SIZE - 16);
    ck_assert_uint_lt(reads, 2 * 100);

    tear_down();
    input.callbacks.is_cancelled = has_read_anything;
    ck_assert_int_eq(reach_scan(&input, &result), REACH_CANCELLED);
    ck_assert_ptr_null(result.verdicts);
}
END_TEST

START_TEST(every_allocation_may_fail) {
    registers[0] = add_block(BASE, 16);
    *word(BASE + 8) = add_block(BASE + 16, 16) + 1;
    int allowed = 0;
    for (enum reach_status status = REACH_NO_MEMORY; status != REACH_OK; allowed++) {
        allocations_left = allowed;
        status = reach_scan(&input, &result);
        bool has_failed = allocations_left < 0;
        allocations_left = -1;
        ck_assert_int_eq(status, has_failed ? REACH_NO_MEMORY : REACH_OK);
    }
    ck_assert_int_gt(allowed, 10);
    ck_assert_int_eq(result.verdicts[1].kind, REACH_POSSIBLE);
}
END_TEST

// The model. Node `count` stands for all the roots.
enum edge { NO_EDGE, WEAK, STRONG };

static struct model {
    int count;
    enum edge edges[MAX_BLOCKS + 1][MAX_BLOCKS];
    enum reach_kind kinds[MAX_BLOCKS];
    int leaders[MAX_BLOCKS + 1];  // `count` for what is not lost
} model;

static int block_holding(uint64_t address, bool even_if_empty) {
    for (int i = 0; i < model.count; i++)
        if (address - blocks[i].address < blocks[i].size + (even_if_empty && blocks[i].size == 0)) return i;
    return model.count;
}

// Interior pointers stay within a block's first word, where no heuristic applies.
static uint64_t random_word(int percent) {
    if (random() % 100 >= percent) return 0;
    return blocks[random() % model.count].address + (random() % 4 ? 0 : 1 + random() % 7);
}

static int add_edge(int from, uint64_t value) {
    int to = block_holding(value, true);
    enum edge edge = to < model.count && value == blocks[to].address ? STRONG : WEAK;
    if (to < model.count && edge > model.edges[from][to]) model.edges[from][to] = edge;
    return to;
}

// The second root spans the whole heap.
static uint64_t make_random_heap(void) {
    model = (struct model){.count = 1 + random() % MAX_BLOCKS};
    input.block_count = 0;
    uint64_t end = BASE;
    for (int i = 0; i < model.count; i++) end = add_block(end + random() % 2 * 8, random() % 40) + 40;
    int percent = 10 + random() % 80, root_percent = random() % 8;
    for (uint64_t at = BASE; at < end; at += 8)
        *word(at) = random_word(block_holding(at, false) < model.count ? percent : root_percent);
    for (size_t i = 0; i < COUNT_OF(registers); i++) add_edge(model.count, registers[i] = random_word(25));
    roots[1] = (struct reach_root){.address = BASE, .size = end - BASE};
    input.root_count = 2;
    return end;
}

static bool check_pointers(uint64_t end) {
    size_t seen = 0;
    for (uint64_t at = BASE; at < end; at += 8) {
        int from = block_holding(at, false);
        if (from != block_holding(at + 7, false)) continue;
        int to = add_edge(from, *word(at));
        if (from == model.count || to == model.count) continue;
        struct reach_pointer expected = {from, to, at - blocks[from].address};
        if (seen == result.pointer_count || memcmp(&expected, &result.pointers[seen++], sizeof expected) != 0)
            return false;
    }
    return seen == result.pointer_count;
}

// Distances from `start` among blocks with its leader, never through `without`. The path to a reachable
// block has only edges of at least `least`.
static void measure(int start, enum edge least, int without, int *distances) {
    for (int i = 0; i <= model.count; i++) distances[i] = i == start && i != without ? 0 : FAR;
    for (bool changed = true; changed;) {
        changed = false;
        for (int from = 0; from <= model.count; from++)
            for (int to = 0; distances[from] < FAR && to < model.count; to++) {
                enum edge needed = model.kinds[to] == REACH_REACHABLE ? least : WEAK;
                if (needed == STRONG && from < model.count && model.kinds[from] != REACH_REACHABLE) continue;
                if (model.edges[from][to] < needed || to == without ||
                    model.leaders[to] != model.leaders[start])
                    continue;
                changed |= distances[from] + 1 < distances[to];
                if (distances[from] + 1 < distances[to]) distances[to] = distances[from] + 1;
            }
    }
}

static void gather(int from, int leader) {
    for (int to = 0; to < model.count; to++) {
        if (!model.edges[from][to] || model.kinds[to] != REACH_DEFINITE || to == leader) continue;
        model.kinds[to] = REACH_INDIRECT;
        for (int i = 0; i < model.count; i++)
            if (model.leaders[i] == to) model.leaders[i] = leader;
        gather(to, leader);
    }
}

static void classify(void) {
    int strong[MAX_BLOCKS + 1], any[MAX_BLOCKS + 1];
    for (int i = 0; i < model.count; i++) model.kinds[i] = REACH_REACHABLE;
    measure(model.count, STRONG, -1, strong);
    measure(model.count, WEAK, -1, any);
    for (int i = 0; i <= model.count; i++) model.leaders[i] = any[i] < FAR ? model.count : i;
    for (int i = 0; i < model.count; i++)
        model.kinds[i] = strong[i] < FAR ? REACH_REACHABLE : any[i] < FAR ? REACH_POSSIBLE : REACH_DEFINITE;
    for (int i = 0; i < model.count; i++)
        if (model.kinds[i] == REACH_DEFINITE) gather(i, i);
}

static bool check_holder(int block) {
    const struct reach_verdict *verdict = &result.verdicts[block];
    if (model.kinds[block] == REACH_DEFINITE)
        return verdict->held_by == REACH_NONE && verdict->root == REACH_NONE;
    int distances[MAX_BLOCKS + 1];
    measure(model.leaders[block], STRONG, -1, distances);
    int holder = verdict->held_by == REACH_NONE ? model.count : (int)verdict->held_by;
    if (model.edges[holder][block] < (verdict->kind == REACH_REACHABLE ? STRONG : WEAK)) return false;
    if (distances[holder] + 1 != distances[block]) return false;
    if (holder < model.count)
        return verdict->root == result.verdicts[holder].root &&
               verdict->root_position == result.verdicts[holder].root_position;
    bool is_in_register = false;
    for (size_t i = 0; i < COUNT_OF(registers); i++) is_in_register |= registers[i] == blocks[block].address;
    if (verdict->root == 0) return block_holding(registers[verdict->root_position], true) == block;
    return !is_in_register && block_holding(*word(verdict->root_position), true) == block;
}

static uint64_t bytes_lost_without(int block) {
    int distances[MAX_BLOCKS + 1];
    measure(model.leaders[block], WEAK, block, distances);
    uint64_t bytes = 0;
    for (int i = 0; i < model.count; i++)
        if (model.leaders[i] == model.leaders[block] && distances[i] == FAR) bytes += blocks[i].size;
    return bytes;
}

START_TEST(random_heaps_agree_with_the_model) {
    for (int seed = 1; seed <= 2000; seed++) {
        srandom(seed);
        uint64_t end = make_random_heap();
        const struct reach_verdict *verdicts = scan();
        ck_assert_msg(check_pointers(end), "seed %d: pointers", seed);
        classify();
        for (int i = 0; i < model.count; i++) {
            if (verdicts[i].kind != model.kinds[i]) ck_abort_msg("seed %d: kind of %d", seed, i);
            if (!check_holder(i)) ck_abort_msg("seed %d: holder of %d", seed, i);
            if (verdicts[i].retained_bytes != bytes_lost_without(i))
                ck_abort_msg("seed %d: retained by %d", seed, i);
        }
    }
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("scan");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, heuristics_explain_interior_pointers);
    tcase_add_test(tests, disguised_pointers_hold_weakly);
    tcase_add_test(tests, nested_blocks_are_judged_apart_from_their_host);
    tcase_add_test(tests, unreadable_pages_are_skipped);
    tcase_add_test(tests, untouched_and_stale_memory_holds_nothing);
    tcase_add_test(tests, a_long_list_takes_few_reads);
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_test(tests, random_heaps_agree_with_the_model);
    return run_tests("reach", tests);
}
