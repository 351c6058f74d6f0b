// Starts the server so that the program cannot tell: no SIGCHLD, no child for wait() to find, no pipe
// held open, and no share in the terminal's signals.
#pragma once

#include "memq/recording/arena/basics.h"

struct spawn_order {
    const char *path;
    char *const *environment;
    int shared_fd;  // the file of the memory that both sides map
    int status_fd;  // or -1
    int log_fd;     // for what the server or the dynamic loader prints before main(); or -1
};

// Returns this end of the link, or -1 after telling the user why not. The other side starts with the
// descriptors of enum server_fd.
int spawn(const struct spawn_order *order);

// Sends those descriptors to a process that runs already, as a request to a launcher does, but for the link.
bool spawn_send_descriptors(int socket, int shared_fd);

// In a forked child: returns a socket for the parent's server, or -1. If that server forks before there is an
// answer to read on `parent`, the next spawn gets the fork as its server.
int spawn_open_offer(int parent);
void spawn_close_offer(void);

// From now on, servers are started by the launcher at the other end of this socket.
void spawn_use_launcher(int fd);
bool spawn_has_launcher(void);

// Tells launchers that the program is another process than this, of the same user.
void spawn_act_for(int pid);

// Lets the launcher end while the profile is saved, if no other process needs it.
void spawn_leave_launcher(void);

// Waits for the process that stays between a reaper and its server, once the server is about to end.
void spawn_reap(void);

// Looks whether this process adopts orphans, which its children cannot find out after a fork.
void spawn_note_reaper(void);
