// Valgrind blocks signals while the tool runs, so in one thread they stay pending. But another thread that
// waits in a system call would take them, and then wait for its turn unseen: hence a handler of our own.
#include "memq/tool/process/interrupts.h"

#include "memq/tool/valgrind/kernel.h"
#include "memq/tool/valgrind/valgrind.h"

static const int signals[] = {VKI_SIGINT, VKI_SIGTERM};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

static vki_sigaction_toK_t displaced[SIGNAL_COUNT];
static bool is_watching;
static volatile int caught;

static void catch_signal(int number) { caught = number; }

void interrupts_watch(void) {
    if (is_watching) return;
    is_watching = true;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        system_call(rt_sigaction, signals[i], NULL, &displaced[i], sizeof(vki_sigset_t));
        vki_sigaction_toK_t action = displaced[i];
        action.ksa_handler = catch_signal;
        if (action.sa_restorer) system_call(rt_sigaction, signals[i], &action, NULL, sizeof(vki_sigset_t));
    }
}

bool interrupts_arrived(void) {
    interrupts_watch();
    uint64_t pending = 0;
    system_call(rt_sigpending, &pending, sizeof pending);
    return caught || pending & (1ULL << (VKI_SIGINT - 1) | 1ULL << (VKI_SIGTERM - 1));
}

void interrupts_pass_on(void) {
    if (!is_watching) return;
    is_watching = false;
    for (int i = 0; i < SIGNAL_COUNT; i++)
        system_call(rt_sigaction, signals[i], &displaced[i], NULL, sizeof(vki_sigset_t));
    if (caught) system_call(kill, VG_(getpid)(), caught);
    caught = 0;
}
