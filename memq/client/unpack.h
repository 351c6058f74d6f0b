// Reads the rows of a packed profile without trusting its views. memq/tables/heap/packer.h has the layout.
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

// Each is false when a statement fails, and leaves the message in `db`.

// Makes the temporary views `unpacked_objects` and `unpacked_leaks`, of whichever schema is packed.
bool unpack_create_views(sqlite3 *db);

// If the schema `main` is packed, gives it plain tables instead.
bool unpack_in_place(sqlite3 *db);
