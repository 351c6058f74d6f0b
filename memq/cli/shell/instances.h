// `.instances TYPE`: makes the temporary table of a type's instances, and shows it.
#pragma once

#include "memq/cli/shell/shell.h"

bool instances_command(struct shell *shell, char **words, struct picoql_error *error);
