// The recorder's side of the gate in run.h. Whatever changes the arena does so between enter and leave, which
// nest; under Valgrind, the program's own code runs inside too, though none of its system calls.
#pragma once

#include <stdbool.h>

void gate_enter(void);
void gate_leave(void);

// Leaves however deep the nesting is, for a wait during which the server may read; and comes back.
unsigned gate_step_out(void);
void gate_step_in(unsigned depth);

// See `is_settled` in run.h.
void gate_settle(bool is_settled);

// The same for a debugger's stop, which may come during a wait at the gate. Until its end, gate_enter does
// not wait for a pause to end.
struct gate_loan {
    unsigned nesting;
    bool was_closed;
};
struct gate_loan gate_lend(void);
void gate_take_back(struct gate_loan loan);

// In a forked child: forgets what the parent's server wanted.
void gate_reset(void);
