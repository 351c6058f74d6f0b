// Expands %p, %q{VAR} and %% in file names, as other tools do, but in three steps: by the time that a
// program forks or execs, it may have changed its directory and overwritten its environment.
// Each step returns new memory. A bad pattern ends the run with a message that names `option`.
#pragma once

// Makes a pattern absolute.
char *file_name_anchor(const char *option, const char *pattern);

// Replaces each %q{VAR}. If a variable is not set, the result is `fallback`; without one, that is an error.
char *file_name_resolve(const char *option, const char *pattern, const char *fallback);

// Replaces %p and %%, which leaves a path.
char *file_name_for_process(const char *pattern, int pid);
