// The shell on a terminal: line editing, history and completion. Ctrl-C cancels a query or clears the line.
#pragma once

#include "memq/cli/shell/shell.h"

// Returns an exit status when the user leaves.
int terminal_run(struct shell *shell);
