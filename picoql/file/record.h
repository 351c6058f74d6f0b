// A row in SQLite's record format: a header with each value's type and size, and then the values. Inline,
// since it runs for every value of a save.
#ifndef PICOQL_FILE_RECORD_H
#define PICOQL_FILE_RECORD_H

#include "picoql/file/pages.h"
#include "picoql/value.h"

enum { PICOQL_VARINT_BYTES = 9 };

static inline size_t picoql_varint_size(uint64_t number) {
    return number >> 56 ? PICOQL_VARINT_BYTES : (size_t)(70 - __builtin_clzll(number | 1)) / 7;
}

static inline size_t picoql_put_varint(uint8_t *to, uint64_t number) {
    enum { MORE = 0x80 };
    if (number < MORE) return *to = (uint8_t)number, 1;
    size_t size = picoql_varint_size(number);
    bool is_full = size == PICOQL_VARINT_BYTES;  // Then the last byte has eight bits, and not seven.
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
    picoql_put_number(*to, (uint64_t)integer << (64 - 8 * sizes[spare]), sizeof integer);
    *to += sizes[spare];
    return types[spare];
}

// A local variable, so that its cursors can stay in registers. The types gather at the start of the buffer,
// and are moved up to the values at the end.
struct picoql_record {
    struct picoql_pages *pages;  // for its error
    struct picoql_buffer *buffer;
    size_t room;  // enough for the header, or for all values that are numbers
    uint8_t *types, *values;
};

// Empties `buffer`, and builds the record there. False when memory runs out.
static inline bool picoql_record_begin(struct picoql_record *record, struct picoql_pages *pages,
                                       struct picoql_buffer *buffer, size_t value_count) {
    size_t room = (value_count + 1) * PICOQL_VARINT_BYTES;
    buffer->size = 0;
    if (!picoql_buffer_add(pages, buffer, 2 * room)) return false;
    *record = (struct picoql_record){pages, buffer, room, buffer->bytes, buffer->bytes + room};
    return true;
}

static inline bool picoql_record_reserve(struct picoql_record *record, size_t size) {
    size_t types = record->types - record->buffer->bytes, values = record->values - record->buffer->bytes;
    if (!picoql_buffer_add(record->pages, record->buffer, size)) return false;
    record->types = record->buffer->bytes + types;
    record->values = record->buffer->bytes + values;
    return true;
}

static inline __attribute__((always_inline)) void picoql_record_add(struct picoql_record *record,
                                                                    struct picoql_value value) {
    enum { NULL_TYPE = 0, REAL_TYPE = 7, BLOB_TYPE = 12, TEXT_TYPE = 13 };
    if (value.type == PICOQL_INTEGER) {
        *record->types++ = picoql_put_integer(&record->values, value.integer);
    } else if (value.type == PICOQL_REAL) {
        *record->types++ = REAL_TYPE;
        picoql_put_number(record->values, value.integer, sizeof value.real);
        record->values += sizeof value.real;
    } else if (value.type != PICOQL_NULL && value.bytes && picoql_record_reserve(record, value.size)) {
        uint64_t type = 2 * (uint64_t)value.size + (value.type == PICOQL_TEXT ? TEXT_TYPE : BLOB_TYPE);
        record->types += picoql_put_varint(record->types, type);
        record->values = mempcpy(record->values, value.bytes, value.size);
    } else {
        *record->types++ = NULL_TYPE;
    }
}

// The header starts with its size, which includes that number's.
static inline struct picoql_value picoql_record_end(struct picoql_record *record) {
    uint8_t *bytes = record->buffer->bytes;
    size_t types_size = record->types - bytes, length = 1;
    while (picoql_varint_size(types_size + length) > length) length++;
    uint8_t *start = bytes + record->room - types_size - length;
    memmove(start + length, bytes, types_size);
    picoql_put_varint(start, types_size + length);
    return picoql_blob(start, record->values - start);
}

#endif
