// Reads the files of the program's modules for the tool.
#pragma once

#include "memq/recording/link.h"

// Answers LINK_LOAD, and takes `fd` over. Returns `*size` bytes to free, or NULL if the file is no ELF file
// or the mapping is none of its code.
struct link_module *modules_load(const struct link_request *request, const char *path, int fd, size_t *size);

// Reads all that could later be wanted of a module's file.
void modules_unload(uint32_t module);

// Comes first. Opens the modules that were loaded before this server began: before a fork, or under one that
// died.
void modules_inherit(void);
