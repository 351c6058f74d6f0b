// The SQL service of one process: its socket and its profile.
#pragma once

#include <sqlite3.h>
#include <sys/socket.h>

#include "memq/server/output/profile_name.h"
#include "picoql/save.h"
#include "picoql/server.h"

struct service {
    struct picoql_schema *schema;
    struct picoql_server *server;
    const char *claimed_path;
    const char *profile_path;  // the same, unless a file came there that must stay
    const char *socket_path;   // NULL when there could be no socket
    bool lacked_folder;        // a child could not have saved there even at its start
};

extern struct service service;

// The first three add what the user should be told to `message`, a line each.
bool service_claim_name(const struct name_request *request, sqlite3_str *message);

// Opens the socket ahead of service_start, for a server that must give up root before it reads the arena.
void service_listen(pid_t pid, sqlite3_str *message);

// The default socket is not worth failing for.
bool service_start(sqlite3_str *message);

// A root server takes the ids of a program that is no longer root.
void service_follow_user(const struct ucred *program);

// Whether `memq save PID` would find the socket.
bool service_is_found_by_pid(void);

// Saves this process's own profile.
bool service_save(struct picoql_save_options options, struct picoql_error *error);

// In a forked server: lets go of the parent's name and socket, and keeps the schema.
void service_forget(void);

// Removes the socket and ends all connections.
void service_stop(void);
