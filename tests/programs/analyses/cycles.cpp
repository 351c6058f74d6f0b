// Loops of many shapes, with trip counts that the compiler cannot know.
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>

#include "apart.h"

static volatile int sink, cells[1000], grid[200][200];
static volatile int ten = 10;

APART static void maybe_throw(int i) {
    if (i % 2) throw i;
}

APART static void catch_inside(int n) {
    for (int i = 0; i < n; i++) {
        try {
            maybe_throw(i);
        } catch (int) {
            sink = i;
        }
    }
}

APART static void throw_out(int n) {
    for (int i = 0; i < n; i++) maybe_throw(i == 3);
}

APART static void dispatch(int n) {
    for (int i = 0; i < n; i++) {
        switch (cells[i] + i % 6) {
        case 0: sink = 3; break;
        case 1: cells[20] = 5; break;
        case 2: cells[30] = sink; break;
        case 3: cells[40] = i; break;
        case 4:
            for (int j = 0; j < n; j++) sink = j;
            break;
        case 5: cells[50] = n; break;
        default: abort();
        }
    }
}

__attribute__((cold)) APART static void complain() { sink = 0; }

APART static void with_cold_part(int n) {
    for (int i = 0; i < n; i++) {
        sink = i;
        if (sink % 4 == 1) complain();
    }
}

APART static void two_conditions(int n) {
    for (int i = 0; i < 2 * n && sink != n; i++) sink = i + 1;
}

APART static void jump_back_once(int n) {
    goto second;
first:
    sink = 1;
    return;
second:
    if (n) goto first;
    sink = 2;
}

APART static void pong(int n);
APART static void ping(int n) {
    if (n) pong(n - 1);
}
APART static void pong(int n) { ping(n); }

APART static void with_scratch(int i) {
    volatile int local = i;
    volatile int *block = static_cast<int *>(malloc(sizeof *block));
    *block = local;
    cells[100 + i] = *block;
    free(const_cast<int *>(block));
}

APART static void private_memory(int n) {
    for (int i = 0; i < n; i++) with_scratch(i);
}

APART static void through_realloc(int n) {
    volatile int *block = static_cast<int *>(calloc(1, sizeof *block));
    for (int i = 0; i < n; i++) {
        block = static_cast<int *>(realloc(const_cast<int *>(block), 100 * (size_t)(i + 1)));
        *block = *block + 1;
    }
    free(const_cast<int *>(block));
}

APART static void by_columns(int n) {
    for (int column = 0; column < n; column++)
        for (int row = 0; row < n; row++) grid[row][column] = row;
}

APART static void running_sum(int n) {
    for (int i = 1; i < n; i++) grid[0][i % 200] = grid[0][(i - 1) % 200] + 1;
}

APART static void count_down(int n) {
    while (n--) asm volatile("");
}

APART static void lopsided(int n) {
    for (int i = 0; i < n; i++) count_down(i == 3 ? 50000 * n : 1);
}

// It runs for many time slices, some of which end at the stub.
APART static void scan_shared(int n) {
    unsigned seed = 1;
    for (int i = 0; i < n; i++)
        if (rand_r(&seed) % 3) sink = rand_r(&seed) + cells[i % 1000];
}

APART static void in_thread(int n) {
    for (int i = 0; i < n; i++) cells[500 + i] = i;
}

APART static void interpret(const char *code) {
    static void *const operations[] = {&&store, &&load, &&halt};
    goto *operations[*code++ - '0'];
store:
    sink = 1;
    goto *operations[*code++ - '0'];
load:
    cells[0] = sink - 1;
    goto *operations[*code++ - '0'];
halt:
    sink = 0;
}

static ucontext_t consumer, producer;

APART static void produce() {
    for (int i = 0, n = ten; i < n; i++) swapcontext(&producer, &consumer);
}

APART static void consume(int n) {
    for (int i = 0; i < n; i++) swapcontext(&consumer, &producer);
}

APART static void abandoned() {
    swapcontext(&producer, &consumer);
    abort();
}

static void make_coroutine(void (*function)()) {
    static char stack[1 << 16];
    getcontext(&producer);
    producer.uc_stack = {stack, 0, sizeof stack};
    producer.uc_link = &consumer;
    makecontext(&producer, function, 0);
}

static void run_coroutines() {
    make_coroutine(produce);
    consume(ten + 1);
    for (int i = 0; i < ten; i++) {
        make_coroutine(abandoned);
        swapcontext(&consumer, &producer);
    }
}

APART static void on_signal(int) {
    for (int i = 0, n = ten; i < n; i++) sink = i;
}

APART static void interrupted(int n) {
    for (int i = 0; i < n; i++) raise(SIGUSR1);
}

static sigjmp_buf retry;

APART static void jump_out(int) { siglongjmp(retry, 1); }

static void leave_handlers(int n) {
    signal(SIGUSR2, jump_out);
    for (volatile int i = 0; i < n; i = i + 1)
        if (!sigsetjmp(retry, 1)) raise(SIGUSR2);
}

// The child runs the second half.
APART static void split(int n) {
    for (int i = 0; i < n; i++) {
        cells[600] = cells[600] % n + 1;
        if (cells[600] == n / 2 && fork()) break;
    }
}

// Answers each byte of input with a line.
APART static void serve() {
    for (char byte; read(0, &byte, 1) == 1;)
        if (write(1, "\n", 1) != 1) abort();
}

int main(int argc, char **argv) {
    if (argc > 1 && argv[1][0] == 't') {
        std::thread other(scan_shared, 20000 * ten);
        scan_shared(20000 * ten);
        other.join();
        return system("true");  // NOLINT(cert-env33-c)
    }
    if (argc > 1) {
        split(ten);
        wait(nullptr);
        return 0;
    }
    interpret(static_cast<const char *>(opaque(const_cast<char *>("0110102"))));
    run_coroutines();
    signal(SIGUSR1, on_signal);
    interrupted(ten);
    leave_handlers(ten);
    catch_inside(ten);
    try {
        throw_out(ten);
    } catch (int) {
        sink = 0;
    }
    dispatch(ten + 2);
    with_cold_part(ten);
    two_conditions(ten);
    jump_back_once(ten);
    ping(ten);
    private_memory(ten);
    through_realloc(ten);
    for (int round = 0; round < ten; round++) by_columns(20 * ten);
    running_sum(20000 * ten);
    lopsided(ten);
    std::thread(in_thread, ten).join();
    serve();
}
