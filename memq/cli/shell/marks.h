// The shell's commands for moments of a run, and for the time between them.
#pragma once

#include "memq/cli/shell/shell.h"

bool marks_set(struct shell *shell, char **words, struct picoql_error *error);
bool marks_print_growth(struct shell *shell, char **words, struct picoql_error *error);
bool marks_choose_period(struct shell *shell, char **words, struct picoql_error *error);

// These two cover the chosen period, or else the time since the latest mark.
bool marks_report(struct shell *shell, char **words, struct picoql_error *error);
bool marks_export(struct shell *shell, char **words, struct picoql_error *error);

void marks_deinit(struct shell *shell);
