// The extension's state in one of the client's database connections. SQLite uses it on one thread at a time.
#pragma once

#include "memq/sqlite/program.h"

struct client {
    int references;  // by its functions and modules
    sqlite3 *db;
    struct program *program;   // NULL before memq_connect()
    struct instant *instants;  // of the statements that are running, the latest used first
    struct cursor *opening;    // opened by the latest call from SQLite
};
