// Where profiles go, and saving them there.
#ifndef MEMQ_SERVER_PROFILE_FILE_H
#define MEMQ_SERVER_PROFILE_FILE_H

#include <sqlite3.h>

#include "picoql/save.h"
#include "picoql/server.h"

// Picks this process's profile: the name in its settings, or that with .1, .2 and so on if another process
// of the tree or a running analysis has it. Fails if it could not be written. The path lasts.
// Adds what the user should be told to `message`.
const char *profile_file_claim(sqlite3_str *message, struct picoql_error *error);

// Lets another run have the name.
void profile_file_give_up(void);

// Holds the program and saves to the absolute `path`. `options` may give `sync` and `progress`.
bool profile_file_save(struct picoql_server *server, const struct picoql_schema *schema, const char *path,
                       struct picoql_save_options options, struct picoql_error *error);

#endif
