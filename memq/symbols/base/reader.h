// A cursor over little-endian DWARF data. Reading past the end yields zeros and sets `failed`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// The bytes of a LEB128 number from 128 to 16,383.
#define TWO_BYTE_LEB128(value) ((value)&0x7f) | 0x80, (value) >> 7

struct reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline struct reader reader_of(const void *bytes, size_t size) {
    return bytes ? (struct reader){bytes, (const uint8_t *)bytes + size, false} : (struct reader){0};
}

static inline size_t reader_size(const struct reader *reader) { return reader->end - reader->at; }

static inline bool reader_has_more(const struct reader *reader) { return reader->at < reader->end; }

static inline bool reader_equals(struct reader a, struct reader b) {
    size_t size = reader_size(&a);
    return size == reader_size(&b) && (!size || memcmp(a.at, b.at, size) == 0);
}

// Steps over `size` bytes, and returns a reader of them.
static inline struct reader reader_take(struct reader *reader, uint64_t size) {
    const uint8_t *start = reader->at;
    if (size > (uint64_t)(reader->end - start)) {
        *reader = (struct reader){reader->end, reader->end, true};
        return *reader;
    }
    reader->at += size;
    return (struct reader){start, reader->at, false};
}

// NULL when the string has no end.
static inline const char *reader_string(struct reader *reader) {
    size_t length = reader_has_more(reader) ? strnlen((const char *)reader->at, reader_size(reader)) : 0;
    struct reader text = reader_take(reader, length + 1);
    return text.failed ? NULL : (const char *)text.at;
}

// `size` is at most 8.
static inline uint64_t reader_unsigned(struct reader *reader, size_t size) {
    uint64_t value = 0;
    struct reader bytes = reader_take(reader, size);
    if (!bytes.failed) memcpy(&value, bytes.at, size);
    return value;
}

static inline uint8_t reader_byte(struct reader *reader) { return reader_unsigned(reader, 1); }

static inline uint64_t reader_leb128(struct reader *reader, bool is_signed) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = reader_byte(reader);
        if (shift < 64) value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && shift < 64 && (byte & 0x40)) value |= UINT64_MAX << shift;
    return value;
}

static inline uint64_t reader_uleb128(struct reader *reader) { return reader_leb128(reader, false); }
