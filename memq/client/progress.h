// Shows a job that has taken more than a second, on one line of standard error if that is a terminal.
#pragma once

#include <stdint.h>

#define ERASE_LINE "\r\033[K"

// Jobs do not nest, and nothing else may print during one.
void progress_begin(const char *job);
void progress_end(void);

// For struct picoql_progress: how far the job has come.
void progress_note(void *unused, const char *task, uint64_t done, uint64_t total);
