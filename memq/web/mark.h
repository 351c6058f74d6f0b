// The snapshot that Mark takes. Each new connection attaches it by name, so it must be a file. That lies in a
// folder of $TMPDIR which only this user can enter, and each snapshot replaces the one before.
#ifndef MEMQ_WEB_MARK_H
#define MEMQ_WEB_MARK_H

#include "memq/client/target.h"

// Returns the file's path, which is the same each time and is never freed.
const char *mark_save(struct target *target, struct picoql_error *error);

// Removes the file and its folder, if there are any.
void mark_remove(void);

#endif
