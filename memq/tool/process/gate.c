#include "memq/tool/process/gate.h"

#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/process/arena_file.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/process/link.h"
#include "memq/tool/valgrind/kernel.h"

static unsigned nesting;

static void open_gate(void) {
    shared_store(GATE->busy, 0);
    if (shared_load(GATE->held)) system_call(futex, &GATE->busy, VKI_FUTEX_WAKE, 1);
}

// False when the server is gone or stopped, and so will never let the program go.
static bool wait_for_server(void) {
    struct link_patience patience = {0};
    bool is_patient = true;
    while (is_patient && (shared_load(GATE->held) || shared_load(GATE->paused))) {
        if (shared_load(GATE->paused) && interrupts_arrived()) shared_store(GATE->paused, 0);
        uint32_t *word = shared_load(GATE->held) ? &GATE->held : &GATE->paused;
        struct vki_timespec timeout = {.tv_nsec = LINK_POLL_MS * 1000000L};
        if (system_call(futex, word, VKI_FUTEX_WAIT, 1, &timeout) == -ETIMEDOUT)
            is_patient = link_is_worth_waiting(&patience);
    }
    interrupts_pass_on();
    return is_patient;
}

// A server that stopped in mid-statement goes on reading when it is continued, so it keeps this arena.
static void go_on_alone(void) {
    shared_store(GATE->paused, 0);
    if (!link_is_open()) {
        shared_store(GATE->held, 0);
        link_is_up();
    } else if (shared_load(GATE->held)) {
        shared_store(GATE->is_left, 1);
        bool is_shared = arena_file_copy();
        gate_reset();
        link_tell_move(is_shared ? arena_file_fd() : -1);
    }
}

static void close_gate(void) {
    for (shared_store(GATE->busy, 1); unlikely(shared_load(GATE->held) || shared_load(GATE->paused));
         shared_store(GATE->busy, 1)) {
        open_gate();
        if (!wait_for_server()) go_on_alone();
    }
    GATE->entries++;
}

void gate_enter(void) {
    if (!nesting++) close_gate();
}

void gate_leave(void) {
    if (!--nesting) open_gate();
}

unsigned gate_step_out(void) {
    unsigned depth = nesting;
    nesting = 0;
    open_gate();
    return depth;
}

void gate_step_in(unsigned depth) {
    if (depth) close_gate();
    nesting = depth;
}

void gate_pause(const char *where) {
    if (!link_is_up()) return;
    gate_enter();
    ANALYSES_CALL(on_suspend);
    interrupts_watch();  // Before anyone can know of the pause.
    shared_store(GATE->paused, 1);
    warn("paused %s; to go on: memq shell %d, then .resume", where, RUN->pid);
    gate_step_in(gate_step_out());
    interrupts_pass_on();
    gate_leave();
}

void gate_reset(void) {
    *GATE = (struct gate){.busy = nesting > 0, .heartbeat = GATE->heartbeat, .entries = GATE->entries};
}
