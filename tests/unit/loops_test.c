// Runs random nests of loops and calls, and holds what is recorded against a model that keeps, for each
// byte, the whole path of loops and iterations at its last write and read.
#include "memq/analyses/loops/tool/data_refs.h"
#include "memq/analyses/loops/tool/scopes.h"
#include "memq/analyses/loops/tool/series.h"
#include "memq/analyses/loops/tool/shadow.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/shadow/write/contents.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

enum { BYTES = 96, DEPTH = 8, FUNCTIONS_USED = 3, LOOPS_EACH = 2, REFS_USED = 18, SEEDS = 40 };
enum { FIRST_OF_SERIES = 15 };  // two pops, then two pushes
enum { LOOPS_USED = FUNCTIONS_USED * LOOPS_EACH, MAX_NODES = 512 };
#define BASE (0x10000000 - BYTES / 2)  // astride two books of the shadow
#define FAR_BASE (BASE + (1ULL << 40))

struct step {
    uint32_t entry, loop, iteration;
};

struct event {
    uint32_t ref, node, depth;  // ref 0: there was none
    struct step path[DEPTH];
};

static struct {
    struct dependence dependences[LOOPS_USED + 1][DEPENDENCE_KINDS][REFS_USED + 1][REFS_USED + 1];
    uint64_t base;
    struct event now, written[BYTES], read[BYTES];
    uint32_t entries, accesses;
    bool touched[DEPTH][BYTES];
    struct step first_reads[BYTES][DEPTH];  // since the last write, in the latest entry at each depth
    bool may_follow_read[LOOPS_USED + 1][REFS_USED + 1], must_follow_read[LOOPS_USED + 1][REFS_USED + 1];
    uint64_t flows[MAX_NODES][MAX_NODES], working_sets[MAX_NODES];
    struct trips trips[LOOPS_USED + 1];
    uint64_t spans[LOOPS_USED + 1];
    unsigned open_entries[LOOPS_USED + 1];
} model;

static void expect_dependence(const struct event *source, enum dependence_kind kind) {
    uint32_t shared = 0;
    while (shared < source->depth && shared < model.now.depth &&
           source->path[shared].entry == model.now.path[shared].entry)
        shared++;
    if (!source->ref || !shared) return;
    const struct step *step = &model.now.path[shared - 1];
    uint32_t distance = step->iteration - source->path[shared - 1].iteration;
    if (!distance) return;
    struct dependence *expected = &model.dependences[step->loop][kind][source->ref][model.now.ref];
    expected->min_distance = expected->count ? min_u64(expected->min_distance, distance) : distance;
    expected->max_distance = max_u64(expected->max_distance, distance);
    expected->count += expected->latest != model.accesses;
    expected->latest = model.accesses;
}

static void note_read(uint64_t byte) {
    for (uint32_t depth = 0; depth < model.now.depth; depth++)
        if (model.first_reads[byte][depth].entry != model.now.path[depth].entry)
            model.first_reads[byte][depth] = model.now.path[depth];
}

// A write depends on every read since the last one. Of those that a later read has hidden, it must find the
// outermost loop's that began after the last write.
static void expect_hidden_reads(uint64_t byte) {
    const struct event *written = &model.written[byte];
    bool is_outermost = written->ref;
    for (uint32_t depth = 0; depth < model.now.depth; depth++) {
        const struct step *read = &model.first_reads[byte][depth], *now = &model.now.path[depth];
        if (read->entry != now->entry || read->iteration == now->iteration) continue;
        model.may_follow_read[now->loop][model.now.ref] = true;
        if (depth < written->depth && written->path[depth].entry == now->entry) continue;
        model.must_follow_read[now->loop][model.now.ref] |= is_outermost;
        is_outermost = false;
    }
    memset(model.first_reads[byte], 0xff, sizeof model.first_reads[byte]);
}

static void expect_access(const struct data_ref *ref, uint64_t start) {
    const struct access_site *access_site = &ACCESS_SITES[REF_INFO[model.now.ref = ref - REFS].access_site];
    model.now.node = LOOPS_STATE->top->node;
    model.accesses++;
    for (uint64_t byte = start; byte < start + access_site->size; byte++) {
        for (uint32_t depth = 0; depth < model.now.depth; depth++) model.touched[depth][byte] = true;
        if (access_site->mode & MODE_READ) {
            expect_dependence(&model.written[byte], RAW);
            model.flows[model.written[byte].node][model.now.node]++;
            model.read[byte] = model.now;
            note_read(byte);
        }
        if (access_site->mode & MODE_WRITE) {
            expect_dependence(&model.written[byte], WAW);
            expect_dependence(&model.read[byte], WAR);
            expect_hidden_reads(byte);
            model.written[byte] = model.now;
            model.read[byte] = (struct event){0};
        }
    }
}

static void access_at_random(void) {
    struct data_ref *ref = &REFS[1 + random_below(REFS_USED)];
    uint64_t start = random_below(BYTES - ref->size);
    if (random_below(4)) start -= start % min_u64(ref->size, WORD);
    refs_handler_for(ref)(model.base + start, ref);
    expect_access(ref, start);
}

// Only outside all loops does the memory count as below the floor of the stack.
static void push_or_pop(void) {
    enum direction direction = random_below(DIRECTIONS);
    struct data_ref *members[] = {&REFS[FIRST_OF_SERIES + 2 * direction],
                                  &REFS[FIRST_OF_SERIES + 2 * direction + 1]};
    uint64_t low = random_below(BYTES / WORD - 1) * WORD, first = direction == READ ? low : low + WORD;
    for (unsigned i = 0; i < 2; i++) refs_handler_for(members[i]);
    if (LOOPS_STATE->top->loop_depth) LOOPS_STATE->top->stack_floor = 0;
    (direction == READ ? series_record_pops : series_record_pushes)(model.base + first,
                                                                    series_get(members, 2));
    expect_access(members[0], first);
    expect_access(members[1], direction == READ ? low + WORD : low);
}

static void renew_at_random(void) {
    uint64_t start = random_below(BYTES), end = start + random_below(BYTES - start);
    contents_renewed(model.base + start, model.base + end);
    for (uint64_t byte = start; byte < end; byte++) {
        model.written[byte] = model.read[byte] = (struct event){0};
        memset(model.first_reads[byte], 0xff, sizeof model.first_reads[byte]);
    }
}

static struct step *begin_step(uint32_t loop) {
    for (unsigned byte = 0; byte < BYTES; byte++) model.touched[model.now.depth][byte] = false;
    model.now.path[model.now.depth] = (struct step){.entry = ++model.entries, .loop = loop};
    return &model.now.path[model.now.depth++];
}

static void end_step(void) {
    uint64_t bytes = 0, *most = &model.working_sets[LOOPS_STATE->top->node];
    model.now.depth--;
    for (unsigned byte = 0; byte < BYTES; byte++) bytes += model.touched[model.now.depth][byte];
    *most = max_u64(*most, bytes);
}

static void run_body(uint32_t function, uint32_t loop, uint64_t sp);

// NOLINTBEGIN(misc-no-recursion): DEPTH bounds it.
static void run_loop(uint32_t function, uint32_t loop, uint64_t sp) {
    struct step *step = begin_step(loop);
    uint64_t longest = 0;
    model.open_entries[loop]++;
    for (uint64_t trips = 1 + random_below(model.now.depth < 3 ? 40 : 3); step->iteration < trips;) {
        uint64_t clock = NOW->clock;
        step->iteration++;
        scopes_iterate(position_of(function, loop, false), sp, ++NOW->clock);
        run_body(function, loop, sp);
        longest = max_u64(longest, NOW->clock - clock);
    }
    if (!--model.open_entries[loop]) model.spans[loop] += longest;
    trips_add(&model.trips[loop], step->iteration);
    end_step();
}

static void run_call(uint32_t caller, uint32_t callee, uint64_t sp) {
    calls_enter(&FUNCTIONS[callee], sp, code_location(callee, caller, false), ++NOW->clock);
    scopes_enter(position_of(callee, 0, false), sp, NOW->clock);
    begin_step(0);
    run_body(callee, 0, sp);
    end_step();
    calls_return(sp + sizeof(void *), ++NOW->clock);
}

static void run_body(uint32_t function, uint32_t loop, uint64_t sp) {
    for (uint64_t actions = model.now.depth == 1 ? 60 : 1 + random_below(4); actions--;) {
        uint64_t choice = model.now.depth < DEPTH ? random_below(32) : 0;
        if (choice < 16)
            access_at_random();
        else if (choice < 20)
            push_or_pop();
        else if (choice == 20)
            renew_at_random();
        else if (choice < 25)
            run_call(function, 1 + random_below(FUNCTIONS_USED), sp - 64);
        else if (LOOPS[loop].depth < LOOPS_EACH)
            run_loop(function, loop ? loop + 1 : (function - 1) * LOOPS_EACH + 1, sp);
        scopes_go_on(position_of(function, loop, false), sp, ++NOW->clock);
    }
}
// NOLINTEND(misc-no-recursion)

static void begin(uint64_t seed, uint32_t max_nodes) {
    static const uint16_t sizes[] = {1, 2, 4, 8, 10, 16, 32, WORD, WORD};
    recorder_begin(0, seed);
    CALLS->context_limit = max_nodes;
    scopes_init();
    refs_init();
    model.base = seed % 4 ? BASE : FAR_BASE;
    for (uint32_t function = 1; function <= FUNCTIONS_USED; function++) {
        code_add_function(&(struct function){.address = function});
        for (uint32_t depth = 1; depth <= LOOPS_EACH; depth++) {
            struct loop loop = {
                .function = function, .parent = depth > 1 ? LOOP_COUNT - 1 : 0, .depth = depth};
            arena_append(REGION_LOOPS, &loop, sizeof loop);
        }
    }
    for (unsigned i = 0; i < REFS_USED; i++) {
        struct access_site access_site = {
            .size = sizes[i / 2], .kind = ACCESS_DYNAMIC, .mode = 1 + random_below(3)};
        if (i + 1 >= FIRST_OF_SERIES) access_site.mode = i + 1 < FIRST_OF_SERIES + 2 ? MODE_READ : MODE_WRITE;
        refs_add((struct ref_info){.access_site =
                                       arena_append(REGION_ACCESS_SITES, &access_site, sizeof access_site)});
    }
}

static void check_dependences(void) {
    refs_drain();
    uint32_t expected_count = 0;
    const struct dependence *all = &model.dependences[0][0][0][0];
    for (size_t i = 0; i < sizeof model.dependences / sizeof *all; i++) expected_count += all[i].count > 0;
    ck_assert_uint_gt(expected_count, 20);

    for (const struct dependence *found = DEPENDENCES + 1; found < DEPENDENCES + DEPENDENCE_COUNT; found++) {
        const struct dependence *expected =
            &model.dependences[found->loop][found->kind][found->source][found->sink];
        expected_count -= expected->count > 0;
        if (found->kind == WAR) {
            ck_assert(model.may_follow_read[found->loop][found->sink]);
            ck_assert_uint_ge(found->count, expected->count);
            model.must_follow_read[found->loop][found->sink] = false;
            continue;
        }
        ck_assert_uint_eq(found->count, expected->count);
        ck_assert_uint_eq(found->min_distance, expected->min_distance);
        ck_assert_uint_eq(found->max_distance, expected->max_distance);
    }
    ck_assert_uint_eq(expected_count, 0);
    for (uint32_t loop = 1; loop <= LOOPS_USED; loop++) {
        for (uint32_t ref = 1; ref <= REFS_USED; ref++) ck_assert(!model.must_follow_read[loop][ref]);
        ck_assert_mem_eq(&LOOPS[loop].trips, &model.trips[loop], sizeof(struct trips));
        ck_assert_uint_eq(LOOPS[loop].span, model.spans[loop]);
    }
}

START_TEST(matches_a_model_of_each_byte) {
    begin(_i, MAX_NODES - 2);
    run_call(0, 1, MAIN_STACK_END - 64);
    check_dependences();
    for (uint32_t node = 3; node < NODE_COUNT; node++)  // The root and the first call have not ended.
        ck_assert_uint_eq(NODES[node].working_set, model.working_sets[node]);
    for (const struct node_flow *flow = NODE_FLOWS + 1; flow < NODE_FLOWS + NODE_FLOW_COUNT; flow++)
        model.flows[flow->producer][flow->consumer] -= flow->bytes;
    static const uint64_t none[MAX_NODES][MAX_NODES];
    ck_assert(!__builtin_memcmp(model.flows, none, sizeof none));
}

START_TEST(a_full_tree_loses_no_dependence) {
    begin(_i, 3);
    run_call(0, 1, MAIN_STACK_END - 64);
    check_dependences();
    uint32_t count = 0;
    for (uint32_t id = 1; id < CONTEXT_COUNT; id++) count += CONTEXTS[id].function != 0;
    ck_assert_uint_eq(count, 3);
}

START_TEST(distances_are_exact_up_to_the_limit) {
    static const uint32_t distances[] = {1, 17, MAX_DISTANCE - 1, MAX_DISTANCE, MAX_DISTANCE + 5};
    begin(1, MAX_NODES - 1);
    calls_enter(&FUNCTIONS[1], MAIN_STACK_END - 64, 0, NOW->clock);
    REFS[1].mode = MODE_WRITE;
    for (uint32_t iteration = 0; iteration <= 3 + distances[_i]; iteration++) {
        scopes_iterate(position_of(1, 1, false), MAIN_STACK_END - 64, ++NOW->clock);
        if (iteration == 3 || iteration == 3 + distances[_i]) refs_record(BASE, 1, &REFS[1]);
    }
    refs_drain();
    ck_assert_uint_eq(DEPENDENCES[1].min_distance, min_u64(distances[_i], MAX_DISTANCE));
    ck_assert_uint_eq(DEPENDENCES[1].max_distance, DEPENDENCES[1].min_distance);
}

int main(void) {
    TCase *tests = tcase_create("loops");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, matches_a_model_of_each_byte, 0, SEEDS);
    tcase_add_loop_test(tests, a_full_tree_loses_no_dependence, 0, 4);
    tcase_add_loop_test(tests, distances_are_exact_up_to_the_limit, 0, 5);
    return run_tests("loops", tests);
}
