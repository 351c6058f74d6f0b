// Coroutines whose stacks lie in a frame of their creator, and a stack that serves one coroutine after another.
#include <stdlib.h>
#include <ucontext.h>

enum { STACK_SIZE = 1 << 14 };

static ucontext_t home, first, second;
static void *volatile kept;

static void ping(void) { swapcontext(&first, &second), kept = malloc(701); }
static void pong(void) { swapcontext(&second, &first), kept = malloc(702); }
static void finishes(void) { kept = malloc(704); }
static void is_abandoned(void) { kept = malloc(705), swapcontext(&first, &home); }

__attribute__((noipa)) static void prepare(ucontext_t *task, void *stack, void (*body)(void),
                                           ucontext_t *next) {
    getcontext(task);
    task->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    task->uc_link = next;
    makecontext(task, body, 0);
}

__attribute__((noipa)) static void in_a_frame(void) {
    char stacks[2][STACK_SIZE];
    prepare(&first, stacks[0], ping, &home);
    prepare(&second, stacks[1], pong, &first);
    swapcontext(&home, &second);
    kept = malloc(703);
}

int main(void) {
    in_a_frame();
    void *stack = malloc(STACK_SIZE);
    for (volatile int i = 0; i < 10; i++) {
        prepare(&first, stack, i % 2 ? is_abandoned : finishes, &home);
        swapcontext(&home, &first);
    }
    free(stack);
    return 0;
}

// query: SELECT name, calls FROM functions WHERE name IN ('ping', 'pong', 'finishes', 'is_abandoned') ORDER BY name
// expect: finishes|5
// expect: is_abandoned|5
// expect: ping|1
// expect: pong|1
// query: SELECT max_size, allocs, depth, f.function FROM sites JOIN frames f USING (stack_id) WHERE max_size BETWEEN 701 AND 705 AND depth > 0 ORDER BY 1, 3
// expect: 701|1|1|ping
// expect: 702|1|1|pong
// expect: 703|1|1|in_a_frame
// expect: 703|1|2|main
// expect: 704|5|1|finishes
// expect: 705|5|1|is_abandoned
