// The dot commands that a debugger would have.
#pragma once

#include "memq/cli/shell/shell.h"

bool debugging_backtrace(struct shell *shell, char **words, struct picoql_error *error);
bool debugging_trace(struct shell *shell, char **words, struct picoql_error *error);
bool debugging_untrace(struct shell *shell, char **words, struct picoql_error *error);
bool debugging_gdb(struct shell *shell, char **words, struct picoql_error *error);
