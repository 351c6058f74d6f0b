// The pages of a new SQLite database, written in order to a file or to memory.
//
// This folder writes the format of https://sqlite.org/fileformat2.html itself. Rows that come in the order of
// their keys need no search and no balancing, and statements need no parsing, which makes a save several
// times faster than with INSERT.
#ifndef PICOQL_FILE_PAGES_H
#define PICOQL_FILE_PAGES_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { PICOQL_MAX_PAGE_BYTES = 16384, PICOQL_FILE_HEADER_BYTES = 100 };

// Bytes from sqlite3_malloc. All zeros is an empty buffer.
struct picoql_buffer {
    uint8_t *bytes;
    size_t size, capacity;
};

// After a failure, whatever is written is dropped, so callers need look at `error` only at the end.
struct picoql_pages {
    int fd;  // or -1, to keep all pages in `pending`
    uint32_t page_size;
    uint32_t count;
    struct picoql_buffer pending;  // the last pages
    int error;                     // the errno of the first failure
};

// Page 1 is left blank, for picoql_pages_finish.
void picoql_pages_init(struct picoql_pages *pages, int fd, uint32_t page_size);

// The number that the page after this one will get.
uint32_t picoql_pages_after(const struct picoql_pages *pages, uint32_t number);

// Returns its number.
uint32_t picoql_pages_add(struct picoql_pages *pages, const uint8_t *page);

// Drops all but the first `count`.
void picoql_pages_truncate(struct picoql_pages *pages, uint32_t count);

void picoql_pages_finish(struct picoql_pages *pages, const uint8_t *first_page);

bool picoql_buffer_grow(struct picoql_pages *pages, struct picoql_buffer *buffer, size_t size);

// Adds `size` bytes for the caller to fill. When memory runs out, it fails `pages` and returns NULL.
static inline void *picoql_buffer_add(struct picoql_pages *pages, struct picoql_buffer *buffer, size_t size) {
    if (buffer->capacity - buffer->size <= size && !picoql_buffer_grow(pages, buffer, size)) return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

// The file's numbers are big-endian.
static inline void picoql_put_number(uint8_t *to, uint64_t number, size_t size) {
    number = htobe64(number << (64 - 8 * size));
    memcpy(to, &number, size);
}

#endif
