// A program that has given up root, or called chroot, can no longer start a server that works. Just before it
// does, its server forks a launcher, which starts the servers of that process and all its descendants. The
// launcher has no arena, and takes nothing from a request but descriptors: the kernel says who asks.
#pragma once

#include <sys/socket.h>

#include "memq/server/output/profile_name.h"

// Answers LINK_LAUNCHER, and takes `channel` over. The launcher ends when no process has the other end.
bool launcher_start(int channel, const char *pattern);

// Reaps the launcher if it has ended, so that a program that adopts orphans does not find it.
void launcher_reap(void);

// What a launcher tells a server on its command line. The name is one in the current folder.
struct launch_order {
    struct ucred program;
    struct name_request name;
};
bool launch_order_parse(int count, char **arguments, struct launch_order *order);

// Gives the modules that this server could not open the files that its launcher had.
void launcher_inherit_modules(void);
