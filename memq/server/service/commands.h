// The commands that a client can give beside SQL; docs/reference/protocol.md describes them.
#pragma once

#include "memq/recording/arena/basics.h"
#include "picoql/server.h"

void commands_add_to(struct picoql_server_options *options);

// Whether a client has saved a snapshot since the last call.
bool commands_have_saved(void);
