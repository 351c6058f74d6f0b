// Records what a forked child inherits: see memq/recording/run/ancestry.h.
//
// The parent's server works out the tables at the fork, since it has the names of the code already. It does
// so only for a child that stays, and while that child copies the arena and starts a server of its own.
#pragma once

// In the parent, which has recorded nothing since the fork. Returns once the child has closed its end.
void ancestry_serve_child(int socket);

// In the child, while the arena still has the parent's pid.
void ancestry_begin_child(void);

// The first asks for the tables and for a server. The second waits for the tables, closes the socket and
// keeps them.
void ancestry_ask_parent(int socket);
void ancestry_part_from_parent(int *socket);
