// Starts the server so that the program cannot tell: no SIGCHLD, no child for wait() to find, no pipe
// held open, and no share in the terminal's signals.
#pragma once

#include "memq/recording/arena/basics.h"

// Finds the server, before the program can change its directory.
void spawn_init(void);

// Returns the tool's end of the link, or -1 after telling the user why not. What the server or
// the dynamic loader prints before main() goes to `log_fd`.
int spawn_server(int status_fd, int log_fd);

// From now on, servers are started by the launcher at the other end of this socket.
void spawn_use_launcher(int fd);
bool spawn_has_launcher(void);

// Lets the launcher end while the profile is saved, if no other process needs it.
void spawn_leave_launcher(void);

// Waits for the process that stays between a reaper and its server, once the server is about to end.
void spawn_reap(void);

// Looks whether this process adopts orphans, which its children cannot find out after a fork.
void spawn_note_reaper(void);
