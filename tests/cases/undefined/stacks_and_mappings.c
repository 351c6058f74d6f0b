// A frame is undefined however its last user left it, and what lies below the stack pointer or in no mapping is
// out of bounds. Going back and forth between stacks is no error.
// cc: -O0
// cc: -O2
// memq: --collect=errors
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#define NOIPA __attribute__((noipa))

static volatile int sink;
static sigjmp_buf landing;
static ucontext_t main_context, coroutine;

NOIPA static void fill(volatile char *bytes, int size) { while (size--) bytes[size] = 1; }
NOIPA static char *hide(char *bytes) { return bytes; }
NOIPA static void dirty(void) { char bytes[3000]; fill(bytes, sizeof bytes); }
NOIPA static void dirty_much(int size) { fill(alloca(size), size); sink = 0; }
NOIPA static void dirty_and_jump(int unused) { char bytes[3000]; fill(bytes, sizeof bytes); siglongjmp(landing, 1 + !unused); }
NOIPA static char *dangling(void) { char bytes[1000]; fill(bytes, sizeof bytes); return hide(bytes); }  // NOLINT(*StackAddressEscape)

#define FRESH(name, size) NOIPA static void name(void) { char bytes[size]; if (*hide(bytes) == 9) sink = 1; }
FRESH(after_return, 2000)  // NOLINT(*UndefinedBinaryOperatorResult)
FRESH(after_alloca, 90000)  // NOLINT(*UndefinedBinaryOperatorResult)
FRESH(after_longjmp, 2000)  // NOLINT(*UndefinedBinaryOperatorResult)
FRESH(after_handler, 5000)  // NOLINT(*UndefinedBinaryOperatorResult)
FRESH(in_coroutine, 2000)  // NOLINT(*UndefinedBinaryOperatorResult)

NOIPA static void read_dead(const volatile char *byte) { sink = (unsigned char)*byte; }
NOIPA static void write_dead(volatile char *byte) { *byte = 1; }
NOIPA static void read_unmapped(const volatile char *byte) { sink = (unsigned char)*byte; }

static void run_coroutine(void) {
    char kept[100];
    fill(kept, sizeof kept);
    dirty();
    swapcontext(&coroutine, &main_context);
    if (*hide(kept) == 9) sink = 1;
    in_coroutine();
}

int main(void) {
    dirty(), after_return();
    dirty_much(100000), after_alloca();
    if (!sigsetjmp(landing, 1)) dirty_and_jump(0);
    after_longjmp();
    signal(SIGUSR1, dirty_and_jump);
    if (!sigsetjmp(landing, 1)) raise(SIGUSR1);
    after_handler();
    read_dead(dangling()), write_dead(dangling());

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = malloc(32768), .ss_size = 32768};
    coroutine.uc_link = &main_context;
    makecontext(&coroutine, run_coroutine, 0);
    swapcontext(&main_context, &coroutine), swapcontext(&main_context, &coroutine);

    char *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    read_unmapped(page);
    munmap(page, 4096);
    signal(SIGSEGV, dirty_and_jump);
    if (!sigsetjmp(landing, 1)) read_unmapped(page);
    return 0;
}

// query: SELECT kind, function, count, origin_function = function FROM errors ORDER BY id
// expect: undefined_branch|after_return|1|1
// expect: undefined_branch|after_alloca|1|1
// expect: undefined_branch|after_longjmp|1|1
// expect: undefined_branch|after_handler|1|1
// expect: invalid_read|read_dead|1|
// expect: invalid_write|write_dead|1|
// expect: undefined_branch|in_coroutine|1|1
// expect: invalid_read|read_unmapped|1|
