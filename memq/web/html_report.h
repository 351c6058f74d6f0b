// `memq report --format=html`: the page report.html, followed by two blocks of data. `profile` is the
// database, and `catalog` is JSON with what else the server would answer. Both are gzip in base64, so no text
// of the program's is ever markup.
#pragma once

#include "memq/cli/command.h"

// Returns an exit status.
int html_report_run(const struct invocation *invocation, const char *const *source_map);
