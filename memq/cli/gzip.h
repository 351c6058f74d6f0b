#pragma once

#include <stddef.h>

// The caller frees the bytes.
unsigned char *gzipped(const void *bytes, size_t size, size_t *packed_size);
