// Valgrind blocks signals while the tool runs, so in one thread they stay pending. But another thread that
// waits in a system call would take them, and then wait for its turn unseen: hence a handler of our own.
#include "memq/tool/process/interrupts.h"

#include "memq/process/gate.h"
#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/valgrind/kernel.h"
#include "memq/tool/valgrind/valgrind.h"

static const int signals[] = {VKI_SIGINT, VKI_SIGTERM};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

struct interrupts_hooks interrupts_hooks;

static vki_sigaction_toK_t displaced[SIGNAL_COUNT];
static bool is_watching;
static volatile int caught;

static void catch_signal(int number) { caught = number; }

static void watch(void) {
    if (is_watching) return;
    is_watching = true;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        system_call(rt_sigaction, signals[i], NULL, &displaced[i], sizeof(vki_sigset_t));
        vki_sigaction_toK_t action = displaced[i];
        action.ksa_handler = catch_signal;
        if (action.sa_restorer) system_call(rt_sigaction, signals[i], &action, NULL, sizeof(vki_sigset_t));
    }
}

bool host_is_interrupted(void) {
    watch();
    interrupts_hooks.during_pause();
    uint64_t pending = 0;
    system_call(rt_sigpending, &pending, sizeof pending);
    return caught || pending & (1ULL << (VKI_SIGINT - 1) | 1ULL << (VKI_SIGTERM - 1));
}

void host_end_wait(void) {
    if (!is_watching) return;
    is_watching = false;
    for (int i = 0; i < SIGNAL_COUNT; i++)
        system_call(rt_sigaction, signals[i], &displaced[i], NULL, sizeof(vki_sigset_t));
    if (caught) system_call(kill, VG_(getpid)(), caught);
    caught = 0;
}

void gate_pause(const char *where) {
    if (!link_is_up()) return;
    gate_enter();
    ANALYSES_CALL(on_suspend);
    watch();  // Before anyone can know of the pause.
    shared_store(GATE->paused, 1);
    warn("paused %s; to go on: memq shell %d, then .resume", where, RUN->pid);
    gate_step_in(gate_step_out());
    host_end_wait();
    interrupts_hooks.after_pause();
    gate_leave();
}
