// The private directory through which a user's running analyses are found: $MEMQ_RUNTIME_DIR, or else
// /tmp/memq-UID. Each has an entry PID.GENERATION.sock there: its socket, or a symlink to the one that
// --memq-socket named. Exec keeps the pid, so one pid may have several generations for a moment.
//
// Every function creates the directory if need be, and refuses one that is a symlink, another user's or
// open to others. On failure `*error` is a message for the user, to be released with sqlite3_free().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <sys/un.h>

struct runtime_entry {
    pid_t pid;
    int generation;
    char path[sizeof((struct sockaddr_un){0}.sun_path)];  // Absolute.
};

// Lists the entries that accept connections, by pid and then generation, and removes those that dead
// servers left. Never waits for a server. The caller free()s `*entries`.
bool runtime_dir_list(struct runtime_entry **entries, size_t *count, char **error);

// Picks a free name for `pid`, of a later generation than any running one. The caller creates the socket
// or symlink there, and removes it at its end. To sweep is to remove dead servers' entries too, which takes
// a connection to each that lives.
bool runtime_dir_new_entry(pid_t pid, bool sweeps, struct runtime_entry *entry, char **error);

// The path that a command's TARGET stands for: a pid's socket, or else the file that it names. NULL stands
// for the only running analysis. Release the path with sqlite3_free().
char *runtime_dir_resolve(const char *target, char **error);
