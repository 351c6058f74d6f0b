// Starts the server so that the program cannot tell: no SIGCHLD, no child for wait() to find, no pipe
// held open, and no share in the terminal's signals.
#ifndef MEMQ_TOOL_SPAWN_H
#define MEMQ_TOOL_SPAWN_H

#include "memq/tool/valgrind.h"

// Notes the environment for servers, before the program can overwrite it.
void spawn_init(void);

// Returns the tool's end of the link, or -1 after telling the user why not.
int spawn_server(int status_fd);

// Waits for the process that stays between a reaper and its server, once the server is about to end.
void spawn_reap(void);

// Looks whether this process adopts orphans, which its children cannot find out after a fork.
void spawn_note_reaper(void);

#endif
