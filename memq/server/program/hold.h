// The server's side of the gate in run.h: holds the program for an instant, or pauses it.
#pragma once

#include "memq/tables/base/snapshot.h"
#include "picoql/error.h"

// The context of the tables. It describes the program while that is held.
struct snapshot *hold_snapshot(void);

// picoql's hooks. The first reads names, which is slow, while the program still runs.
void hold_prepare(void *context);
bool hold_take(void *context, struct picoql_error *error);
bool hold_take_lightly(void *context, struct picoql_error *error);  // A native program runs on.
void hold_release(void *context);

// Follows the tool to a copy of the arena, once the statements on the old one have ended. Takes `fd` over.
void hold_follow_move(int fd);

// The recording will not change again. Unless the tool said so itself, the program is gone.
void hold_note_end(bool program_is_gone);

// In a forked server: what was derived from the parent's recording is out of date.
void hold_forget(void);

// The state of the program, without holding it.
enum run_state hold_state(void);

// Returns whether that changed anything.
bool hold_set_paused(bool is_paused);

// Shows the tool that the server runs.
void hold_heartbeat(void);
