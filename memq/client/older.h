// A profile has only the tables of the memq that recorded it.
#pragma once

#include "picoql/error.h"

// If a statement failed for want of a table that this memq would have recorded, rewrites its error to say so.
void explain_older_profile(struct picoql_error *error, bool has_baseline);
