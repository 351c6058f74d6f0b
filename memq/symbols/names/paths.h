// Source paths.
#pragma once

// The path of `file`, which a compiler working in `directory` (or NULL) named, without empty, `.` and `..`
// components. It is relative only if both are, as after -fdebug-prefix-map=$PWD=. The result is from
// malloc. The file system is not consulted.
char *source_path(const char *directory, const char *file);
