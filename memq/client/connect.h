// Opens the session that a TARGET names.
#pragma once

#include <sys/types.h>

#include "picoql/session.h"

// `name` is a pid, a socket or a profile; NULL stands for the only running analysis.
struct picoql_session *connect_to(const char *name, struct picoql_error *error);

struct picoql_session *connect_to_file(const char *path, struct picoql_error *error);

// A text member of a server's reply, or NULL. Read each member once.
const char *reply_text(json_t *reply, const char *name);
