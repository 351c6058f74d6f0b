// A coroutine's stack holds what its open frames point to, and nothing of calls that returned. Once the
// program uses that memory as a table, all of it counts.
// cc: -O0 -Wl,-z,now
// cc: -O2 -Wl,-z,now
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_SIZE = 65536, WORDS = STACK_SIZE / sizeof(void *) };
enum { ENDS, WAITS, ENDS_IN_MAPPING, WAITS_IN_MAPPING, BECOMES_TABLE, EXITS, COUNT };

static ucontext_t scheduler, coroutines[COUNT];
static void **volatile stacks[COUNT];

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
__attribute__((noipa)) static void lose(int size) {
    void *volatile frame[512];
    frame[0] = malloc(size);
    (void)frame;
}

__attribute__((noipa)) static void work(int which) {
    void *volatile held = malloc(200 + which);
    lose(300 + which);
    if (which == WAITS || which == WAITS_IN_MAPPING) swapcontext(&coroutines[which], &scheduler);
    if (which == EXITS) exit(0);
    (void)held;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static void run(int which) {
    ucontext_t *coroutine = &coroutines[which];
    stacks[which] = which == ENDS_IN_MAPPING || which == WAITS_IN_MAPPING
                        ? mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                        : malloc(STACK_SIZE);
    getcontext(coroutine);
    coroutine->uc_stack = (stack_t){.ss_sp = stacks[which], .ss_size = STACK_SIZE};
    coroutine->uc_link = &scheduler;
    makecontext(coroutine, (void (*)(void))work, 1, which);
    swapcontext(&scheduler, coroutine);
}

int main(void) {
    for (int which = 0; which < EXITS; which++) run(which);
    memset(stacks[BECOMES_TABLE], 0, STACK_SIZE);
    stacks[BECOMES_TABLE][WORDS - 100] = malloc(400);
    lose(500);
    run(EXITS);
    return 1;
}

// query: SELECT group_concat(size) FROM (SELECT size FROM leaks WHERE kind != 'reachable' ORDER BY size)
// expect: 200,202,204,300,301,302,303,304,305,500
