// The commands `trace`, `untrace` and `gdb`.
#pragma once

#include "picoql/server.h"

json_t *debugging_trace(const struct picoql_call *call, struct picoql_error *error);
json_t *debugging_untrace(const struct picoql_call *call, struct picoql_error *error);
json_t *debugging_gdb(const struct picoql_call *call, struct picoql_error *error);
