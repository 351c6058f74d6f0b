// What returned calls left on a stack keeps nothing alive, wherever that stack lies. What the program wrote
// there afterwards does. Each size names one place: 1xx are lost, and 2xx are held.
// cc: -O0 -Wl,-z,now -pthread
// cc: -O2 -Wl,-z,now -pthread
// cc: -O2 -Wl,-z,now -pthread -fno-omit-frame-pointer -no-pie
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_SIZE = 65536, WORDS = STACK_SIZE / sizeof(void *), SLOTS = 200 };

static void *signal_stack[WORDS], *global_stacks[3][WORDS];
static char *volatile shared_block;
static ucontext_t scheduler, coroutines[5];
static sem_t is_parked;

// NOLINTBEGIN(clang-analyzer-unix.Malloc,bugprone-signal-handler,cert-sig30-c)
__attribute__((noipa)) static void lose(int size) {
    void *volatile frame[SLOTS];
    void *block = malloc(size);
    for (int i = 0; i < SLOTS; i++) frame[i] = block;
    (void)frame;
}

__attribute__((noipa)) static void keep_in(void *volatile *slot, int size) { *slot = malloc(size); }

static void on_signal(int number) { lose(number == SIGUSR1 ? 100 : 0); }

__attribute__((noipa)) static void work(int which) {
    void *volatile held = which % 2 ? malloc(210 + which) : NULL;
    lose(110 + which);
    if (held) swapcontext(&coroutines[which], &scheduler);
    free(held);
}

static void run(int which, void *stack) {
    getcontext(&coroutines[which]);
    coroutines[which].uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    coroutines[which].uc_link = &scheduler;
    makecontext(&coroutines[which], (void (*)(void))work, 1, which);
    swapcontext(&scheduler, &coroutines[which]);
}

// Its frame lies over that of `lose`, and stays open.
__attribute__((noipa)) static void stay(int size, void (*last)(void)) {
    void *volatile frame[SLOTS], *aligned;
    frame[10] = malloc(size);
    keep_in(&frame[50], size + 1);
    if (posix_memalign(&aligned, 64, size + 2) == 0) last();
    (void)frame;
}

static void park(void) {
    sem_post(&is_parked);
    pause();
}

static void *worker(void *unused) {
    lose(120);
    stay(220, park);
    return unused;
}

static void leave(void) { exit(0); }

int main(void) {
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = STACK_SIZE}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);

    shared_block = malloc(2 * STACK_SIZE);
    for (int which = 0; which < 2; which++) {
        run(which, global_stacks[which]);
        run(which + 2, shared_block + which * STACK_SIZE);
    }
    run(4, global_stacks[2]);
    *(void *volatile *)&global_stacks[2][WORDS - 100] = malloc(200);
    keep_in(&global_stacks[2][WORDS - 101], 201);

    pthread_t thread;
    sem_init(&is_parked, 0, 0);
    pthread_create(&thread, NULL, worker, NULL);
    sem_wait(&is_parked);

    lose(130);
    stay(230, leave);
    return 1;
}
// NOLINTEND(clang-analyzer-unix.Malloc,bugprone-signal-handler,cert-sig30-c)

// query: SELECT group_concat(size) FROM (SELECT size FROM leaks WHERE kind != 'reachable' ORDER BY size)
// expect: 100,110,111,112,113,114,120,130
