// Runs a program under a recorder, and follows it until it has ended and its profile is saved.
#pragma once

#include <sys/types.h>

#include "picoql/error.h"

struct launch_outcome {
    int status;        // The program's exit status, or 128 plus the signal that ended it.
    int signal;        // That signal, or 0.
    pid_t server_pid;  // 0 if the analysis never began, and the recorder has said why.
    bool explained;    // The server could not save the profile, and has said why.
    char *profile;     // NULL unless it was saved. The caller frees it.
};

// `arguments` are the recorder's, the program's included, and end with NULL. For a native run,
// `native_program` is the program's name among them; else it is NULL. The program starts with this process's
// descriptors, signal mask and dispositions. Meanwhile, SIGTERM and SIGHUP are passed on to it, and SIGINT
// and SIGQUIT, which a terminal sends to both, are left to it.
bool launch(const char *tool_dir, char *const *arguments, char *const *native_program,
            struct launch_outcome *outcome, struct picoql_error *error);
