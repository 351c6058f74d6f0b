// Expands %p, %q{VAR} and %% in file names, as other tools do, but in three steps: by the time that a
// program forks or execs, it may have changed its directory and overwritten its environment.
// Each step returns new memory. A bad pattern ends the run with a message that names `option`.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

// Makes a pattern absolute.
HChar *file_name_anchor(const HChar *option, const HChar *pattern);

// Replaces each %q{VAR}. If a variable is not set, the result is `fallback`; without one, that is an error.
HChar *file_name_resolve(const HChar *option, const HChar *pattern, const HChar *fallback);

// Replaces %p and %%, which leaves a path.
HChar *file_name_for_process(const HChar *pattern);
