// Tells the code of the C, C++ and Rust libraries from the user's own.
#ifndef MEMQ_SYMBOLS_RUNTIME_H
#define MEMQ_SYMBOLS_RUNTIME_H

#include <stdbool.h>

// `name` is the library's soname, or else the base name of its path.
bool is_runtime_library(const char *name, const char *path);
bool is_vgpreload(const char *name);

// `name` is the demangled form of `symbol`.
bool is_runtime_function(const char *symbol, const char *name);

// For a function declared in the file at `path`, which is normalised or NULL.
bool is_runtime_source(const char *path);

#endif
