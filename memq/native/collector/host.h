// What memq/process needs of a recorder, for one that runs beside the program.
#pragma once

#include "memq/process/host.h"

// Reads the program's environment and directory.
void host_init(void);

// Lets go of the program's standard error if that is a pipe, which must close when the program closes it.
void host_release_stderr(void);
