// A row in SQLite's record format: a header with each value's type and size, and then the values. Inline,
// since it runs for every value of a save.
#ifndef PICOQL_FILE_RECORD_H
#define PICOQL_FILE_RECORD_H

#include <endian.h>

#include "picoql/file/pages.h"
#include "picoql/value.h"

enum { PICOQL_VARINT_BYTES = 9 };

static inline size_t picoql_put_varint(uint8_t *to, uint64_t number) {
    enum { MORE = 0x80 };
    if (number < MORE) return *to = (uint8_t)number, 1;
    bool is_full = number >> 56;  // Then the last byte has eight bits, and not seven.
    size_t size = is_full ? PICOQL_VARINT_BYTES : (size_t)(70 - __builtin_clzll(number)) / 7;
    to[size - 1] = (uint8_t)(is_full ? number : number % MORE);
    number >>= is_full ? 8 : 7;
    for (size_t i = size - 1; i--; number >>= 7) to[i] = (uint8_t)(number | MORE);
    return size;
}

// Writes the fewest bytes that hold the integer, and returns its serial type. There must be room for eight.
static inline uint8_t picoql_put_integer(uint8_t **to, int64_t integer) {
    enum { ZERO_TYPE = 8 };
    if ((uint64_t)integer <= 1) return (uint8_t)(ZERO_TYPE + integer);
    static const uint8_t types[] = {1, 2, 3, 4, 5, 5, 6, 6}, sizes[] = {1, 2, 3, 4, 6, 6, 8, 8};
    int spare = (63 - __builtin_clrsbll(integer)) / 8;
    uint64_t bytes = htobe64((uint64_t)integer << (64 - 8 * sizes[spare]));
    memcpy(*to, &bytes, sizeof bytes);
    *to += sizes[spare];
    return types[spare];
}

// The header is put in front of the values at the end, so the first `room` bytes of the buffer are kept for
// it.
struct picoql_record {
    struct picoql_pages *pages;  // for its error
    struct picoql_buffer buffer;
    size_t room, types_size;  // The types lie at the start of the buffer until then.
};

static inline bool picoql_record_begin(struct picoql_record *record, size_t value_count) {
    record->room = (value_count + 1) * PICOQL_VARINT_BYTES;
    record->types_size = record->buffer.size = 0;
    return picoql_buffer_add(record->pages, &record->buffer, record->room);
}

static inline void picoql_record_add(struct picoql_record *record, struct picoql_value value) {
    enum { REAL_TYPE = 7, BLOB_TYPE = 12, TEXT_TYPE = 13 };
    bool has_bytes = value.type == PICOQL_TEXT || value.type == PICOQL_BLOB;
    if (has_bytes && !value.bytes) value = picoql_null(), has_bytes = false;
    uint8_t *to = picoql_buffer_add(record->pages, &record->buffer, has_bytes ? value.size : sizeof(int64_t));
    if (!to) return;
    uint64_t type = 0;
    if (value.type == PICOQL_INTEGER) {
        type = picoql_put_integer(&to, value.integer);
    } else if (value.type == PICOQL_REAL) {
        type = REAL_TYPE;
        picoql_put_number(to, value.integer, sizeof value.real);
        to += sizeof value.real;
    } else if (has_bytes) {
        type = 2 * (uint64_t)value.size + (value.type == PICOQL_TEXT ? TEXT_TYPE : BLOB_TYPE);
        to = mempcpy(to, value.bytes, value.size);
    }
    record->buffer.size = to - record->buffer.bytes;
    record->types_size += picoql_put_varint(record->buffer.bytes + record->types_size, type);
}

// The record lasts until the next one begins. The header starts with its size, which includes that number's.
static inline struct picoql_value picoql_record_end(struct picoql_record *record) {
    uint8_t size[PICOQL_VARINT_BYTES];
    size_t length = 1;
    while (picoql_put_varint(size, record->types_size + length) > length) length++;
    uint8_t *start = record->buffer.bytes + record->room - record->types_size - length;
    memmove(start + length, record->buffer.bytes, record->types_size);
    picoql_put_varint(start, record->types_size + length);
    return picoql_blob(start, record->buffer.bytes + record->buffer.size - start);
}

#endif
