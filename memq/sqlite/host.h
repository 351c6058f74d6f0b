// Sends every call of SQLite to the client that loaded the extension, which may have a SQLite of its own.
// The build puts this before each file, so that it also holds for those that the rest of memq shares.
#pragma once

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3
