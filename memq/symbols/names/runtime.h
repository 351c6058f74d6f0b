// Tells the code of the C, C++ and Rust libraries from the user's own. It goes by names and paths, and reads
// no file.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `name` is the library's soname, or else the base name of its path.
bool is_runtime_library(const char *name, const char *path);
bool is_vgpreload(const char *name);

// `name` is the demangled form of `symbol`.
bool is_runtime_function(const char *symbol, const char *name);

// For a function declared in the file at `path`, which is normalised or NULL.
bool is_runtime_source(const char *path);

// By its qualified name, since Rust's types have no source file. Fat pointers are the library's too.
bool is_runtime_rust_type(const char *name);

// Whether the text fits one of the shell patterns. NULL fits none.
bool matches_any(const char *const *patterns, size_t count, const char *text);
#define MATCHES_ANY(patterns, text) matches_any(patterns, sizeof(patterns) / sizeof *(patterns), text)
