#ifndef MEMQ_CLI_GZIP_H
#define MEMQ_CLI_GZIP_H

#include <stddef.h>

// The caller frees the bytes.
unsigned char *gzipped(const void *bytes, size_t size, size_t *packed_size);

#endif
