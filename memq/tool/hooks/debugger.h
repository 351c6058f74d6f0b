// Lets GDB and SQL work on one stopped program.
//
// Valgrind's gdbserver runs on a thread of the program, wherever that has stopped. Meanwhile the gate is
// open, so that the server can read. And a paused program looks out for GDB, whose `continue` ends the pause.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

struct debugger_host {
    bool (*is_in_program)(void);
    // Brings the arena up to date for a thread that is stopped in the middle of its code.
    void (*suspend)(ThreadId tid);
    // Reads the mail that has come meanwhile, and discards outdated translations.
    void (*review)(void);
};

// When the arena exists.
void debugger_init(const struct debugger_host *host);

// Opens the gdbserver's pipes, if the server has asked for that.
void debugger_review(void);

// The command `sql`, and its help. False for any other.
bool debugger_run_monitor_command(const char *command);
