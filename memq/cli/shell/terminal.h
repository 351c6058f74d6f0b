// The shell on a terminal: line editing, history and completion. Ctrl-C cancels a query or clears the line.
#ifndef MEMQ_CLI_SHELL_TERMINAL_H
#define MEMQ_CLI_SHELL_TERMINAL_H

#include "memq/cli/shell/shell.h"

// Returns an exit status when the user leaves.
int terminal_converse(struct shell *shell);

#endif
