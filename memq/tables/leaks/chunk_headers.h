// glibc's malloc keeps pointers to the headers of its free chunks, and the first word of such a header is the
// last of the block before. Under the native recorder those must not count as pointers into that block.
#pragma once

#include "memq/reach/reach.h"

// `copy` has the memory in [start, end). If that is libc's, this zeroes such words. `blocks` are by address.
void chunk_headers_blank(const struct reach_block *blocks, size_t count, char *copy, uint64_t start,
                         uint64_t end);
