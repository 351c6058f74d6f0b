// Two hash tables that own their contents: interned strings, and records found by a pointer. They are
// libiberty's. Entries never move, and are freed only with their pool.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct htab;

// The functions that return a pointer return NULL when memory runs out.
struct htab *string_pool_create(void);
// Takes a string from malloc, or the NULL of a failed malloc, and returns the pool's one copy of its text.
const char *string_pool_adopt(struct htab *pool, char *text);
const char *string_pool_format(struct htab *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// A record's first member is its key, a pointer. `destroy` frees a record.
struct htab *record_pool_create(void (*destroy)(void *record));
// The record with `key`; on first use, all else in it is zero.
void *record_pool_get(struct htab *pool, const void *key, size_t record_size);

unsigned string_hash(const char *text);

void pool_destroy(struct htab *pool);

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
