// An access that faults, and is tried again after its handler, counts once; its callers lose no time.
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

static char *page;

static void mend(int number) {
    (void)number;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);  // NOLINT(*-signal-handler,*-sig30-c)
}

__attribute__((noipa)) static int load(const volatile char *byte) { return *byte + 1; }
__attribute__((noipa)) static void store(volatile char *byte) { *byte = 1; }

__attribute__((noipa)) static int work(int round) {
    if (mprotect(page, PAGE, PROT_NONE)) return 0;
    for (volatile int i = 0; i < 1000; i++) continue;
    if (round % 2) return load(page) + 1;
    store(page);
    return 1;
}

int main(void) {
    page = aligned_alloc(PAGE, PAGE);
    if (signal(SIGSEGV, mend) == SIG_ERR) return 1;
    for (int round = 0; round < 20; round++)
        if (!work(round)) return 2;
    return 0;
}

// query: SELECT reads, writes FROM objects WHERE kind = 'heap' AND size = 4096
// expect: 10|10
// query: SELECT name, calls FROM functions WHERE name IN ('load', 'mend', 'store') ORDER BY name
// expect: load|10
// expect: mend|20
// expect: store|10
// query: SELECT m.total_instructions > w.instructions, w.total_instructions > w.instructions FROM functions m, functions w WHERE m.name = 'main' AND w.name = 'work'
// expect: 1|1
