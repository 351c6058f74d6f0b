// Random calls, tail jumps, returns and longjmps, against a model that charges each instruction to every
// function and edge on its stack, and to its chain of callers.
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/recording/calls/write/switches.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

enum { SEEDS = 20, STEPS = 20000, FUNCTION_TOTAL = 7, MAX_DEPTH = 300, FRAME_BYTES = 64 };
enum { FIRST_CONTEXT = 2 };  // after the thread's root

struct model_frame {
    uint32_t caller, callee;
    uint64_t sp;
    uint32_t chain;
};

// The functions on a stack as decimal digits, outermost first, and cut back at each recursive call.
enum { CHAIN_TOTAL = 1000000 };
static struct { uint64_t instructions, entries; } chains[CHAIN_TOTAL];

static uint32_t extend(uint32_t chain, uint32_t callee) {
    for (uint32_t outer = chain; outer; outer /= 10)
        if (outer % 10 == callee) return outer;
    return 10 * chain + callee;
}

static uint32_t chain_of(uint32_t context) {
    uint32_t chain = 0;
    for (uint32_t digit = 1; CONTEXTS[context].function; context = CONTEXTS[context].parent, digit *= 10)
        chain += digit * CONTEXTS[context].function;
    return chain;
}

static struct model_frame stack[MAX_DEPTH];
static int depth;
static uint64_t totals[FUNCTION_TOTAL][FUNCTION_TOTAL], calls[FUNCTION_TOTAL][FUNCTION_TOTAL];
static uint64_t function_totals[FUNCTION_TOTAL];

static void run_for(uint64_t instructions) {
    bool has_edge[FUNCTION_TOTAL][FUNCTION_TOTAL] = {0}, has_function[FUNCTION_TOTAL] = {0};
    for (const struct model_frame *frame = stack; frame < stack + depth; frame++) {
        if (!has_edge[frame->caller][frame->callee]) totals[frame->caller][frame->callee] += instructions;
        if (!has_function[frame->callee]) function_totals[frame->callee] += instructions;
        has_edge[frame->caller][frame->callee] = has_function[frame->callee] = true;
    }
    chains[stack[depth - 1].chain].instructions += instructions;
    NOW->clock += instructions;
}

static uint64_t enter_model(uint32_t callee, bool is_jump) {
    const struct model_frame *top = &stack[depth - 1];
    stack[depth++] = (struct model_frame){top->callee, callee, top->sp - (is_jump ? 0 : FRAME_BYTES),
                                          extend(top->chain, callee)};
    chains[stack[depth - 1].chain].entries++;
    calls[top->callee][callee]++;
    return code_location(0x1000 + random_below(3), top->callee, is_jump);
}

static void unwind_model(uint64_t sp) {
    while (stack[depth - 1].sp < sp) depth--;
}

static void step(void) {
    uint64_t choice = random_below(100), sp = stack[depth - 1].sp;
    uint32_t callee = 2 + random_below(FUNCTION_TOTAL - 2);  // The last one is a leaf.
    bool can_return = sp != stack[0].sp, has_room = depth < MAX_DEPTH;
    if (callee == FUNCTION_TOTAL - 1 && has_room) {
        uint64_t pending = enter_model(callee, false);
        run_for(3);
        calls_enter_and_return(&FUNCTIONS[callee], stack[--depth].sp, pending, NOW->clock, 3);
    } else if (choice < 58 && has_room) {
        bool is_jump = choice < 12 && callee != stack[depth - 1].callee && can_return;
        uint64_t pending = enter_model(callee, is_jump);
        calls_enter(&FUNCTIONS[callee], stack[depth - 1].sp, pending, NOW->clock);
    } else if (choice < 99 && can_return) {
        unwind_model(sp + sizeof(void *));
        calls_return(sp + sizeof(void *), NOW->clock);
    } else if (can_return) {
        uint64_t landing = stack[1 + random_below(depth - 1)].sp + sizeof(void *);
        unwind_model(landing);
        switches_stack_pointer_set(sp, landing, NOW->clock);
        calls_land(NOW->clock);
    }
    run_for(1 + random_below(9));
}

// As the server does in its copy.
static void settle(struct edge *edge) {
    recent_calls_add(&edge->recent, &CONTEXTS[recent_caller(&edge->recent)], &CONTEXTS[edge->recent.context]);
    edge->callee->inclusive.total += edge->recent.leaf_instructions;
}

static void run_at_random(uint64_t seed, uint32_t max_contexts, uint32_t stack_limit) {
    recorder_begin(0, seed);
    RUN->settings.stack_limit = stack_limit;
    CALLS->context_limit = max_contexts;
    CALLS->charged_at = NOW->clock;
    for (int i = 1; i < FUNCTION_TOTAL; i++) code_add_function(&(struct function){.address = i});
    stack[depth++] = (struct model_frame){.callee = 1, .sp = MAIN_STACK_END, .chain = 1};
    chains[1].entries++;
    calls[0][1]++;
    calls_enter(&FUNCTIONS[1], MAIN_STACK_END, 0, NOW->clock);
    for (int i = 0; i < STEPS; i++) step();
    contexts_charge(NOW->clock);
    for (struct edge *edge = EDGES + 1; edge < EDGES + EDGE_COUNT; edge++) settle(edge);
}

static void check_totals(void) {
    for (int id = 1; id < FUNCTION_TOTAL; id++)
        ck_assert_uint_eq(inclusive_total(&FUNCTIONS[id].inclusive, NOW->clock), function_totals[id]);
    ck_assert_uint_gt(EDGE_COUNT, FUNCTION_TOTAL);
    for (const struct edge *edge = EDGES + 1; edge < EDGES + EDGE_COUNT; edge++) {
        ck_assert_uint_eq(edge_calls(edge), calls[edge->caller][edge->callee - FUNCTIONS]);
        ck_assert_uint_eq(edge_instructions(edge, NOW->clock),
                          totals[edge->caller][edge->callee - FUNCTIONS]);
    }
}

START_TEST(totals_and_contexts_count_recursion_once) {
    run_at_random(_i, UINT32_MAX, 0);
    check_totals();
    uint32_t expected_count = 0;
    for (uint32_t chain = 0; chain < CHAIN_TOTAL; chain++) expected_count += chains[chain].entries > 0;
    ck_assert_uint_gt(expected_count, 50);
    ck_assert_uint_eq(CONTEXT_COUNT - FIRST_CONTEXT, expected_count);
    for (uint32_t id = FIRST_CONTEXT; id < CONTEXT_COUNT; id++) {
        ck_assert_uint_eq(CONTEXTS[id].instructions, chains[chain_of(id)].instructions);
        ck_assert_uint_eq(CONTEXTS[id].entries, chains[chain_of(id)].entries);
    }
}

START_TEST(a_full_tree_loses_no_instruction_and_invents_none) {
    uint32_t limit = 1 + 3 * _i, count = 0;
    run_at_random(_i, limit, 0);
    check_totals();
    uint64_t instructions = 0;
    for (uint32_t id = FIRST_CONTEXT; id < CONTEXT_COUNT; id++) {
        instructions += CONTEXTS[id].instructions;
        if (context_is_omitted(&CONTEXTS[id])) continue;
        count++;
        ck_assert_uint_le(CONTEXTS[id].instructions, chains[chain_of(id)].instructions);
        ck_assert_uint_le(CONTEXTS[id].entries, chains[chain_of(id)].entries);
    }
    ck_assert_uint_le(count, limit);
    ck_assert_uint_eq(instructions, function_totals[1]);
}

// The stack that the open frames spell out, read with nothing remembered.
static uint32_t stack_from_frames(uint32_t innermost, uint32_t limit) {
    uint32_t locations[MAX_DEPTH + 1] = {innermost}, count = 1;
    for (const struct frame *frame = CALLS->top; frame->location; frame--)
        locations[count++] = frame->location;
    struct stack key = {.locations = locations,
                        .depth = min_u64(count, limit ? limit : STACK_EXACT_DEPTH),
                        .outer = PATH_EMPTY};
    while (!limit && count > key.depth) key.outer = stacks_extend_path(key.outer, locations[--count]);
    return stacks_intern(&key);
}

START_TEST(remembered_stacks_are_those_of_the_frames) {
    static const uint32_t limits[] = {0, 0, 1, 3, 40};
    uint32_t limit = limits[_i % 5];
    run_at_random(_i, UINT32_MAX, limit);
    for (int i = 0; i < STEPS; i++) {
        step();
        if (random_below(1 + 5 * _i)) continue;
        uint32_t innermost = code_location(0x2000 + random_below(2), stack[depth - 1].callee, false);
        uint32_t found = calls_backtrace(innermost);
        ck_assert_uint_eq(found, stack_from_frames(innermost, limit));
    }
}

static void call(uint32_t caller, uint32_t callee, uint64_t sp) {
    calls_enter(&FUNCTIONS[callee], sp, code_location(0x1000, caller, false), ++NOW->clock);
}

START_TEST(code_that_first_runs_late_finds_room) {
    enum { LIMIT = 1000, START_UP = 5 * LIMIT };
    recorder_begin(0, 0);
    CALLS->context_limit = LIMIT;
    for (int i = 1; i <= START_UP + 2; i++) code_add_function(&(struct function){.address = i});
    calls_enter(&FUNCTIONS[1], MAIN_STACK_END, 0, NOW->clock);
    for (uint32_t callee = 2; callee <= START_UP; callee++) call(1, callee, MAIN_STACK_END - FRAME_BYTES);
    call(1, START_UP + 1, MAIN_STACK_END - FRAME_BYTES);
    for (int i = 0; i < 1000; i++) call(START_UP + 1, START_UP + 2, MAIN_STACK_END - 2ULL * FRAME_BYTES);
    settle(CALLS->top->edge);
    const struct context *context = &CONTEXTS[CALLS->top->context];
    ck_assert_uint_eq(context->function, START_UP + 2);
    ck_assert_uint_eq(CONTEXTS[context->parent].function, START_UP + 1);
    ck_assert_uint_gt(context->entries, 700);
}

START_TEST(an_endless_chain_of_tail_jumps_takes_no_room) {
    recorder_begin(0, 0);
    for (int i = 1; i <= 3; i++) code_add_function(&(struct function){.address = i});
    calls_enter(&FUNCTIONS[1], MAIN_STACK_END, 0, 1);
    for (int i = 0; i < 100000; i++)
        calls_enter(&FUNCTIONS[(i + 1) % 3 + 1], MAIN_STACK_END, code_location(0x1000, i % 3 + 1, true),
                    i + 2);
    ck_assert_int_eq(CALLS->top - CALLS->running->frames, 4);
}

int main(void) {
    TCase *tests = tcase_create("calls");
    tcase_add_loop_test(tests, totals_and_contexts_count_recursion_once, 0, SEEDS);
    tcase_add_loop_test(tests, a_full_tree_loses_no_instruction_and_invents_none, 0, SEEDS);
    tcase_add_loop_test(tests, remembered_stacks_are_those_of_the_frames, 0, SEEDS);
    tcase_add_test(tests, code_that_first_runs_late_finds_room);
    tcase_add_test(tests, an_endless_chain_of_tail_jumps_takes_no_room);
    return run_tests("calls", tests);
}
