// The tool's side of the gate in run.h. Whatever changes the arena does so between enter and leave, which
// nest; the program's own code runs inside too. No system call of the program may lie between them.
#pragma once

void gate_enter(void);
void gate_leave(void);

// Leaves however deep the nesting is, for a wait during which the server may read; and comes back.
unsigned gate_step_out(void);
void gate_step_in(unsigned depth);

// Holds the program until a client resumes it, or SIGINT or SIGTERM arrives. `where` is for the user.
void gate_pause(const char *where);

// In a forked child: forgets what the parent's server wanted.
void gate_reset(void);
