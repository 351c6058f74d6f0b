// Downloads debug files from the servers that DEBUGINFOD_URLS names, into the cache that GDB uses too.
// It waits for the download, and does not check what arrives.
#ifndef MEMQ_SYMBOLS_ELF_DEBUGINFOD_H
#define MEMQ_SYMBOLS_ELF_DEBUGINFOD_H

#include <stddef.h>
#include <stdint.h>

#include "memq/symbols/elf/debug_search.h"

// The file's path in the cache, from malloc, or NULL. A failure other than a miss is noted in `search`.
char *debuginfod_fetch(struct debug_search *search, const uint8_t *build_id, size_t size);

#endif
