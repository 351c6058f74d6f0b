// The dot commands that a debugger would have.
#pragma once

#include "memq/cli/shell/shell.h"

bool debugging_backtrace(struct shell *shell, char **words, struct picoql_error *error);
