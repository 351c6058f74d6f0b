// Memcheck's monitor commands, which come from VALGRIND_MONITOR_COMMAND, vgdb or GDB.
#pragma once

#include "memq/recording/arena/basics.h"

// Returns whether it knows the command.
bool monitor_run(const char *command);
