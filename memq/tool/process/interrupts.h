// Pauses the program. SIGINT and SIGTERM end a pause, and are left for the program to receive.
#pragma once

// Holds the program until a client resumes it, or one of those arrives. `where` is for the user.
void gate_pause(const char *where);

extern struct interrupts_hooks {
    void (*during_pause)(void);  // again and again, in any pause; outside the gate
    void (*after_pause)(void);   // after gate_pause; inside it
} interrupts_hooks;
