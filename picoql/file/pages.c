#include "picoql/file/pages.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

enum { FLUSHED_BYTES = 128 << 10 };

// SQLite takes its locks on the page at this offset, so that page holds nothing.
enum { LOCK_OFFSET = 1 << 30 };

static void fail(struct picoql_pages *pages, int error) {
    if (!pages->error) pages->error = error;
}

bool picoql_buffer_grow(struct picoql_pages *pages, struct picoql_buffer *buffer, size_t size) {
    size_t capacity = buffer->size + buffer->size / 2 + size + PICOQL_MAX_PAGE_BYTES;
    uint8_t *bytes = pages->error ? NULL : sqlite3_realloc64(buffer->bytes, capacity);
    if (bytes)
        *buffer = (struct picoql_buffer){bytes, buffer->size, capacity};
    else
        fail(pages, ENOMEM);
    return bytes;
}

static void write_at(struct picoql_pages *pages, const uint8_t *bytes, size_t size, off_t offset) {
    while (size && !pages->error) {
        ssize_t done = TEMP_FAILURE_RETRY(pwrite(pages->fd, bytes, size, offset));
        if (done > 0)
            bytes += done, size -= done, offset += done;
        else
            fail(pages, done < 0 ? errno : ENOSPC);
    }
}

static off_t size_of(const struct picoql_pages *pages) { return (off_t)pages->count * pages->page_size; }

static void flush(struct picoql_pages *pages) {
    write_at(pages, pages->pending.bytes, pages->pending.size, size_of(pages) - (off_t)pages->pending.size);
    pages->pending.size = 0;
}

// NULL is a blank page.
static void append(struct picoql_pages *pages, const uint8_t *page) {
    if (pages->fd >= 0 && pages->pending.size >= FLUSHED_BYTES) flush(pages);
    uint8_t *to = picoql_buffer_add(pages, &pages->pending, pages->page_size);
    if (to && page) memcpy(to, page, pages->page_size);
    if (to && !page) memset(to, 0, pages->page_size);
    pages->count++;
}

void picoql_pages_init(struct picoql_pages *pages, int fd, uint32_t page_size) {
    *pages = (struct picoql_pages){.fd = fd, .page_size = page_size};
    append(pages, NULL);
}

uint32_t picoql_pages_after(const struct picoql_pages *pages, uint32_t number) {
    return number + 1 + (number == LOCK_OFFSET / pages->page_size);
}

uint32_t picoql_pages_add(struct picoql_pages *pages, const uint8_t *page) {
    if (size_of(pages) == LOCK_OFFSET) append(pages, NULL);
    append(pages, page);
    return pages->count;
}

void picoql_pages_truncate(struct picoql_pages *pages, uint32_t count) {
    size_t dropped = (size_t)(pages->count - count) * pages->page_size;
    pages->pending.size -= dropped < pages->pending.size ? dropped : pages->pending.size;
    pages->count = count;
    if (pages->fd >= 0 && !pages->pending.size && ftruncate(pages->fd, size_of(pages)) != 0)
        fail(pages, errno);
}

void picoql_pages_finish(struct picoql_pages *pages, const uint8_t *first_page) {
    if (pages->fd >= 0) {
        flush(pages);
        write_at(pages, first_page, pages->page_size, 0);
    } else if (!pages->error) {
        memcpy(pages->pending.bytes, first_page, pages->page_size);
    }
}
