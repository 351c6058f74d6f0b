// The virtual tables through which a client sees a program's. All are temporary.
#pragma once

#include "memq/sqlite/client.h"

// It has two names. USING memq("id" INTEGER, ...) stands for the server's table of the same name, and
// USING instances('struct node') has the server make that table.
extern const sqlite3_module tables_module;

// Gives the client a table for each public one of the program's.
bool tables_create(struct client *client, struct program *program, struct picoql_error *error);
