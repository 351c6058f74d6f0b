#include "memq/process/gate.h"

#include <errno.h>
#include <linux/futex.h>
#include <time.h>

#include "memq/process/arena_file.h"
#include "memq/process/host.h"
#include "memq/process/kernel.h"
#include "memq/process/link.h"
#include "memq/recording/run/run.h"

static unsigned nesting;
static bool is_lent;

static void open_gate(void) {
    shared_store(GATE->busy, 0);
    if (shared_load(GATE->held)) system_call(futex, &GATE->busy, FUTEX_WAKE, 1);
}

// The native recorder is not the program, and stops that by other means.
static bool is_paused(void) { return shared_load(GATE->paused) && !run_is_native() && !is_lent; }

// False when the server is gone or stopped, and so will never let the program go.
static bool wait_for_server(void) {
    struct link_patience patience = {0};
    bool is_patient = true;
    while (is_patient && (shared_load(GATE->held) || is_paused())) {
        if (is_paused() && host_is_interrupted()) shared_store(GATE->paused, 0);
        uint32_t *word = shared_load(GATE->held) ? &GATE->held : &GATE->paused;
        struct timespec timeout = {.tv_nsec = LINK_POLL_MS * 1000000L};
        if (system_call(futex, word, FUTEX_WAIT, 1, &timeout) == -ETIMEDOUT)
            is_patient = link_is_worth_waiting(&patience);
    }
    host_end_wait();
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
    for (shared_store(GATE->busy, 1); unlikely(shared_load(GATE->held) || is_paused());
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

void gate_settle(bool is_settled) {
    shared_store(GATE->is_settled, is_settled);
    system_call(futex, &GATE->answered, FUTEX_WAKE, 1);
}

struct gate_loan gate_lend(void) {
    bool was_closed = GATE->busy;
    is_lent = true;
    return (struct gate_loan){gate_step_out(), was_closed};
}

void gate_take_back(struct gate_loan loan) {
    if (loan.was_closed) close_gate();
    nesting = loan.nesting;
    is_lent = false;
}

void gate_reset(void) {
    *GATE = (struct gate){.busy = nesting > 0,
                          .heartbeat = GATE->heartbeat,
                          .entries = GATE->entries,
                          .is_settled = GATE->is_settled};
}
