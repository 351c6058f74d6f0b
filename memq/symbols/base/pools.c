#include "memq/symbols/base/pools.h"

#include <libiberty/hashtab.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { INITIAL_SLOTS = 64 };

// Adds an entry that is not there yet, or frees it.
static void *insert(struct htab *pool, void *entry) {
    void **slot = htab_find_slot(pool, entry, INSERT);
    if (slot) return *slot = entry;
    free(entry);
    return NULL;
}

static int same_text(const void *a, const void *b) { return strcmp(a, b) == 0; }

struct htab *string_pool_create(void) {
    return htab_try_create(INITIAL_SLOTS, htab_hash_string, same_text, free);
}

const char *string_pool_adopt(struct htab *pool, char *text) {
    if (!text) return NULL;
    const char *known = htab_find(pool, text);
    if (!known) return insert(pool, text);
    free(text);
    return known;
}

const char *string_pool_format(struct htab *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : string_pool_adopt(pool, text);
}

static const void *key_of(const void *record) {
    const void *key;
    memcpy(&key, record, sizeof key);
    return key;
}

static hashval_t hash_key(const void *record) { return htab_hash_pointer(key_of(record)); }
static int same_key(const void *a, const void *b) { return key_of(a) == key_of(b); }

struct htab *record_pool_create(void (*destroy)(void *record)) {
    return htab_try_create(INITIAL_SLOTS, hash_key, same_key, destroy);
}

void *record_pool_get(struct htab *pool, const void *key, size_t record_size) {
    void *record = htab_find(pool, &key);
    if (record) return record;
    record = calloc(1, record_size);
    if (!record) return NULL;
    memcpy(record, &key, sizeof key);
    return insert(pool, record);
}

void pool_destroy(struct htab *pool) {
    if (pool) htab_delete(pool);
}

unsigned string_hash(const char *text) { return htab_hash_string(text); }
