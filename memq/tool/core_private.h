// The only uses of symbols that Valgrind does not offer to tools. `configure` checks that each exists.
#ifndef MEMQ_TOOL_CORE_PRIVATE_H
#define MEMQ_TOOL_CORE_PRIVATE_H

#include "memq/tool/valgrind.h"

// Moves a close-on-exec descriptor to where the program can neither see nor close it, if there is room.
int core_hide_fd(int fd);

// Whether --trace-children=yes was given.
bool core_traces_children(void);

// The signal that Valgrind last went to deliver, which after a death by signal is the fatal one.
int core_last_signal(void);

// As --vgdb=no does.
void core_turn_gdbserver_off(void);

// Has all code translated again. Safe in a system call's hooks and in a client request.
void core_discard_translations(void);

// From now on, translations keep the registers that a fault's handler may look at up to date.
void core_keep_faults_precise(void);
bool core_faults_are_precise(void);

// Has Valgrind read line tables and inlined calls for itself, from the files that it has yet to see.
void core_read_source_places(void);

// While this holds, the suppressions that Valgrind reads and generates are Memcheck's.
void core_pose_as_memcheck(bool poses);

// Spares a run that looks for no errors the line that says it found none.
void core_omit_error_summary(void);

// The value of --soname-synonyms, or NULL.
const HChar *core_soname_synonyms(void);

// Maps memory for the heap at `address`, if that is free.
bool core_map_heap(uint64_t address, uint64_t size, int protection);

// Whether `statement` is one of the stores that keep loads alive through VEX's optimiser. The
// instrumentation must drop them: they lie outside the guest state.
bool core_is_load_anchor(const IRStmt *statement);

#endif
