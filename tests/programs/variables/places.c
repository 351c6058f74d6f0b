// Variables in awkward places, each accessed a number of times that no compiler may change.
#include <dlfcn.h>
#include <fcntl.h>
#include <memq.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

struct big {
    volatile long first, second, third;
};
struct flags {
    unsigned low : 3, middle : 7;
    unsigned : 6;
    unsigned high : 1;
};
struct mixed {  // NOLINT(clang-analyzer-optin.performance.Padding)
    char kind;
    union {
        long whole;
        struct {
            int low, high;
        } halves;
    };
    char name[100];
    void (*handler)(int);
};

char never_touched[4096];
__thread long idle_per_thread[8];
volatile struct flags flags;
volatile struct mixed table[50];
static volatile int *volatile for_handler;

APART void fill(volatile int *out, int n) {
    for (int i = 0; i < n; i++) out[i] = i;
}

// The last two arguments are pushed, which moves the caller's stack pointer.
APART void fill_last(long a, long b, long c, long d, long e, long f, volatile int *out, long n) {
    fill(out, n + a + b + c + d + e + f);
    __asm__ volatile("");
}

APART void pushes(long zero) {
    volatile int before[4], pushed_past[4], after[4];
    fill(before, 1);
    fill_last(zero, zero, zero, zero, zero, zero, pushed_past, 4);
    fill(after, 2);
}

APART void realigns(void) {
    _Alignas(64) volatile int aligned[16];
    fill(aligned, 16);
    aligned[0] = aligned[1];
}

// With a stack of varying size as well, GCC realigns it before it sets the frame pointer.
APART void realigns_and_grows(int n) {
    _Alignas(64) volatile int wide[16];
    fill(wide, 3);
    fill(__builtin_alloca(n * sizeof(int)), n);
}

// Optimised, these two share one slot.
APART void shares(void) {
    {
        volatile int early[40];
        fill(early, 5);
    }
    {
        volatile int late[40];
        fill(late, 7);
    }
}

APART long takes_by_value(struct big copy) { return copy.first + copy.third; }

APART void descend(volatile int *out, int depth) {
    volatile int level = depth;
    if (depth) descend(out, depth - 1);
    out[depth] = level;
}

static void *worker(void *out) {
    fill(out, 9);
    return NULL;
}

static void on_signal(int number) { *for_handler = number; }

int main(int argc, char **argv) {
    volatile int deep[100], shared[9], signalled;
    char from_kernel[32];
    pushes(argc - 2);
    realigns();
    realigns_and_grows(argc);
    shares();
    descend(deep, 99);
    struct big original = {1, 2, 3};
    takes_by_value(original);

    pthread_t thread;
    pthread_create(&thread, NULL, worker, (void *)shared);
    pthread_join(thread, NULL);
    for_handler = &signalled;
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    for_handler = NULL;
    if (read(open("/dev/zero", O_RDONLY), from_kernel, 20) != 20) return 1;

    for (int i = 0; i < 50; i++) table[i].name[2 * i] = table[i].halves.high;
    if (flags.high) return 1;
    MEMQ_COUNTING(0);
    table[0].kind = table[argc].kind;
    MEMQ_COUNTING(1);

    for (int round = 0; round < 2; round++) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        ((void (*)(int))dlsym(plugin, "count_up"))(6);
        dlclose(plugin);
    }
    if (!fork()) _exit(takes_by_value(original) != 4);
    int status;
    return wait(&status) < 0 || status;
}
