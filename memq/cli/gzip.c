#include "memq/cli/gzip.h"

#include <libdeflate.h>

#include "memq/client/memory.h"

enum { COMPRESSION_LEVEL = 6 };

unsigned char *gzipped(const void *bytes, size_t size, size_t *packed_size) {
    struct libdeflate_compressor *compressor = allocated(libdeflate_alloc_compressor(COMPRESSION_LEVEL));
    size_t capacity = libdeflate_gzip_compress_bound(compressor, size);
    unsigned char *packed = new_array(capacity, 1);
    *packed_size = libdeflate_gzip_compress(compressor, bytes, size, packed, capacity);
    libdeflate_free_compressor(compressor);
    return packed;
}
