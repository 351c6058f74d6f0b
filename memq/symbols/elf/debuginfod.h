// Downloads debug files from the servers that DEBUGINFOD_URLS names, into the cache that GDB uses too.
// It waits for the download, and does not check what arrives.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "memq/symbols/elf/debug_search.h"

// The file's path in the cache, from malloc, or NULL. A failure other than a miss is noted in `search`.
char *debuginfod_fetch(struct debug_search *search, const uint8_t *build_id, size_t size);
