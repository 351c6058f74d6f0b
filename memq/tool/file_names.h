// Expands %p, %q{VAR} and %% in file names, as other tools do, but in three steps: by the time that a
// program forks or execs, it may have changed its directory and overwritten its environment.
// Each step returns new memory. A bad pattern ends the run with a message that names `option`.
#ifndef MEMQ_TOOL_FILE_NAMES_H
#define MEMQ_TOOL_FILE_NAMES_H

#include "memq/tool/valgrind.h"

// Makes a pattern absolute.
HChar *file_name_anchor(const HChar *option, const HChar *pattern);

// Replaces each %q{VAR}. A variable that is not set is an error if `is_strict`, else empty.
HChar *file_name_resolve(const HChar *option, const HChar *pattern, bool is_strict);

// Replaces %p and %%, which leaves a path.
HChar *file_name_for_process(const HChar *pattern);

#endif
