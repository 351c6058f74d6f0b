// Random calls, tail jumps, returns and longjmps, against a model that charges each instruction to every
// function and edge on its stack.
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/switches.h"
#include "memq/recording/code/write/code.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

enum { SEEDS = 20, STEPS = 20000, FUNCTION_TOTAL = 7, MAX_DEPTH = 300, FRAME_BYTES = 64 };

struct model_frame {
    uint32_t caller, callee;
    uint64_t sp;
};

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
    NOW->clock += instructions;
}

static uint64_t enter_model(uint32_t callee, bool is_jump) {
    const struct model_frame *top = &stack[depth - 1];
    stack[depth++] = (struct model_frame){top->callee, callee, top->sp - (is_jump ? 0 : FRAME_BYTES)};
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
    }
    run_for(1 + random_below(9));
}

START_TEST(totals_count_recursion_once) {
    recorder_begin(0, _i);
    for (int i = 1; i < FUNCTION_TOTAL; i++) code_add_function(&(struct function){.address = i});
    stack[depth++] = (struct model_frame){.callee = 1, .sp = MAIN_STACK_END};
    calls[0][1]++;
    calls_enter(&FUNCTIONS[1], MAIN_STACK_END, 0, NOW->clock);
    for (int i = 0; i < STEPS; i++) step();

    for (int id = 1; id < FUNCTION_TOTAL; id++)
        ck_assert_uint_eq(inclusive_total(&FUNCTIONS[id].inclusive, NOW->clock), function_totals[id]);
    ck_assert_uint_gt(EDGE_COUNT, FUNCTION_TOTAL);
    for (const struct edge *edge = EDGES + 1; edge < EDGES + EDGE_COUNT; edge++) {
        ck_assert_uint_eq(edge->calls, calls[edge->caller][edge->callee - FUNCTIONS]);
        ck_assert_uint_eq(inclusive_total(&edge->inclusive, NOW->clock),
                          totals[edge->caller][edge->callee - FUNCTIONS]);
    }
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
    tcase_add_loop_test(tests, totals_count_recursion_once, 0, SEEDS);
    tcase_add_test(tests, an_endless_chain_of_tail_jumps_takes_no_room);
    return run_tests("calls", tests);
}
