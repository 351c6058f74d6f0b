// Finds out whether a binary holds an interpreter, and which code is the interpreted language's own.
#pragma once

#include "memq/recording/link.h"
#include "memq/symbols/binary.h"

// Sets the members of `layout` that are about interpreters.
void interpreter_builds_find(const struct binary *binary, struct link_module *layout);

// Whether the module is the running interpreter, or a part of its library.
bool interpreter_owns_module(uint32_t module);

// The same for a function in a source file, which may be NULL.
bool interpreter_owns_source(const char *file, const char *function);
