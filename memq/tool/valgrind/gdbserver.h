// The parts of Valgrind's gdbserver that tools are not offered. `configure` checks that each exists.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// As --vgdb=no does.
void gdbserver_turn_off(void);
bool gdbserver_is_on(void);

// Turns it on while the program runs, and makes its pipes.
void gdbserver_open(ThreadId tid);

// What the names of those begin with.
const char *gdbserver_prefix(void);

// False once the thread has exited.
bool gdbserver_has_thread(ThreadId tid);

// Whether it is on, and GDB or vgdb has sent something.
bool gdbserver_is_called(ThreadId tid);

// After a stop: whether GDB is still there, and so has asked the program to go on.
bool gdbserver_is_connected(void);

// Has `serve` called for each stop, with the function that obeys GDB until the program is to go on.
void gdbserver_surround(void (*serve)(void (*talk_to_gdb)(void)));

// Whether it must be able to stop before any instruction, as with --vgdb=full. May outdate the translations.
void gdbserver_stop_anywhere(bool is_needed);
