// The ELF file of each module, opened when the program maps it, so that deleting it later loses nothing.
#pragma once

#include "memq/recording/code/code.h"
#include "memq/symbols/binary.h"

extern struct debug_search binaries_search;

struct file_identity binaries_identify(int fd);

// Gives `module` the file behind `fd`, which is taken over. Modules of one file share its binary. Returns
// the descriptor under which the file stays open, or -1.
int binaries_add(uint32_t module, int fd, const char *path);

// NULL for a module whose file could not be read. This may be called from any thread, but a binary that
// has been in use may only be used under names_lock.
struct binary *binaries_of(uint32_t module);

// Table code runs on several threads under one names_lock, so it takes this too to use a binary.
void binaries_lock(void);
void binaries_unlock(void);

// The facts of a module's file, or NULL. They need no lock.
const struct binary_info *binaries_info(uint32_t module);
