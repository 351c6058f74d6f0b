#include "memq/tables/data/decode.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { WORD = 8, STRING_HEADER_SIZE = 3 * WORD };

enum picoql_type decoded_type(const struct data_value *value) {
    switch (value->kind) {
    case VALUE_SIGNED:
    case VALUE_UNSIGNED:
    case VALUE_POINTER:
    case VALUE_DISTANCE: return PICOQL_INTEGER;
    case VALUE_FLOATING: return PICOQL_REAL;
    case VALUE_BYTES: return PICOQL_BLOB;
    default: return PICOQL_TEXT;
    }
}

static const char *bytes_of(const struct datum *datum, uint64_t offset, uint64_t size) {
    if (offset + size <= datum->copied && datum->copy) return datum->copy + offset;
    return memory_reader_view(datum->reader, datum->address + offset, size);
}

static bool read_word(const struct datum *datum, uint64_t offset, uint64_t *word) {
    const char *bytes = bytes_of(datum, offset, WORD);
    if (bytes) memcpy(word, bytes, WORD);
    return bytes;
}

static uint64_t width_of(const struct data_value *value) {
    return value->bit_size ? value->bit_size : 8 * value->size;
}

static uint64_t extended(uint64_t bits, uint64_t width, bool is_signed) {
    if (!width || width >= 64) return width ? bits : 0;
    bits <<= 64 - width;
    return is_signed ? (uint64_t)((int64_t)bits >> (64 - width)) : bits >> (64 - width);
}

// A bit-field of a packed struct can lie in nine bytes.
static int64_t integer_of(const struct data_value *value, const char *bytes) {
    unsigned __int128 bits = 0;
    memcpy(&bits, bytes, min_u64(value->size, sizeof bits));
    return extended(bits >> value->bit_offset, width_of(value),
                    value->kind == VALUE_SIGNED || value->is_signed);
}

static double real_of(const char *bytes, uint64_t size) {
    union {
        float narrow;
        double usual;
        long double wide;
    } number;
    memcpy(&number, bytes, min_u64(size, sizeof number));
    return size == sizeof(float)    ? number.narrow
           : size == sizeof(double) ? number.usual
                                    : (double)number.wide;
}

static const char *name_of(const struct data_value *value, int64_t number) {
    for (size_t i = 0; i < value->enumerator_count; i++)
        if (!extended(value->enumerators[i].number ^ number, width_of(value), false))
            return value->enumerators[i].name;
    return value->default_name;
}

bool value_is_present(const struct data_value *value, const struct datum *datum) {
    for (; value->tag; value = value->tag) {
        const char *bytes = bytes_of(datum, value->tag->offset, value->tag->size);
        if (!bytes || name_of(value->tag, integer_of(value->tag, bytes)) != value->variant) return false;
    }
    return true;
}

static bool append(struct memory_reader *reader, const char *text, size_t length) {
    if (!ARRAY_RESERVE(&reader->text, reader->text.count + length)) return false;
    memcpy(reader->text.items + reader->text.count, text, length);
    reader->text.count += length;
    return true;
}

// As a JSON array, which has no infinity.
static struct picoql_value numbers_of(const struct data_value *value, const char *bytes, uint64_t size,
                                      struct memory_reader *reader) {
    struct data_value element = {.kind = value->element_kind, .size = value->element_size};
    reader->text.count = 0;
    bool is_made = append(reader, "[", 1);
    for (uint64_t at = 0; is_made && at + element.size <= size; at += element.size) {
        char text[40] = ",null";
        if (element.kind != VALUE_FLOATING)
            snprintf(text, sizeof text, ",%" PRId64, integer_of(&element, bytes + at));
        else if (isfinite(real_of(bytes + at, element.size)))
            snprintf(text, sizeof text, ",%.17g", real_of(bytes + at, element.size));
        is_made = append(reader, text + !at, strlen(text + !at));
    }
    return is_made && append(reader, "]", 1) ? picoql_text_n(reader->text.items, reader->text.count)
                                             : out_of_memory();
}

// An empty string's pointer need not point anywhere.
static struct picoql_value text_at(const struct datum *datum, uint64_t address, uint64_t length) {
    const char *text = length > MAX_VALUE_BYTES ? NULL
                       : !length                ? ""
                       : address - datum->address < datum->copied
                           ? bytes_of(datum, address - datum->address, length)
                           : memory_reader_view(datum->reader, address, length);
    return text ? picoql_text_n(text, length) : picoql_null();
}

static struct picoql_value string_of(const struct data_value *value, const struct datum *datum) {
    uint64_t first, length, pointer;
    if (!read_word(datum, value->offset, &first)) return picoql_null();
    if (value->kind == VALUE_STRING)
        return first && read_word(datum, value->other_offset, &length) ? text_at(datum, first, length)
                                                                       : picoql_null();
    if (value->kind == VALUE_COW_STRING)
        return memory_reader_word(datum->reader, first - STRING_HEADER_SIZE, &length)
                   ? text_at(datum, first, length)
                   : picoql_null();
    if (first & 1)
        return read_word(datum, value->offset + WORD, &length) &&
                       read_word(datum, value->offset + 2 * WORD, &pointer)
                   ? text_at(datum, pointer, length)
                   : picoql_null();
    length = (uint8_t)first / 2;
    return length < STRING_HEADER_SIZE ? text_at(datum, datum->address + value->offset + 1, length)
                                       : picoql_null();
}

static struct picoql_value distance_of(const struct data_value *value, const struct datum *datum) {
    uint64_t start, end;
    return read_word(datum, value->offset, &start) && read_word(datum, value->other_offset, &end) &&
                   start <= end
               ? picoql_integer((end - start) / value->element_size)
               : picoql_null();
}

static struct picoql_value array_of(const struct data_value *value, const struct datum *datum) {
    uint64_t address = datum->address + value->offset;
    size_t size = value->size ? value->size : datum->end > address ? datum->end - address : 0;
    const char *bytes = NULL;
    if (value->size || datum->end)
        bytes = size ? bytes_of(datum, value->offset, size) : "";
    else if (value->kind == VALUE_CHARS)
        bytes = memory_reader_string(datum->reader, address, &size);
    if (!bytes) return picoql_null();
    if (value->kind == VALUE_NUMBERS) return numbers_of(value, bytes, size, datum->reader);
    return value->kind == VALUE_CHARS ? picoql_text_n(bytes, strnlen(bytes, size)) : picoql_blob(bytes, size);
}

struct picoql_value decode_value(const struct data_value *value, const struct datum *datum) {
    if (!value_is_present(value, datum)) return picoql_null();
    switch (value->kind) {
    case VALUE_STRING:
    case VALUE_COW_STRING:
    case VALUE_LIBCXX_STRING: return string_of(value, datum);
    case VALUE_DISTANCE: return distance_of(value, datum);
    case VALUE_CHARS:
    case VALUE_NUMBERS:
    case VALUE_BYTES: return array_of(value, datum);
    default: break;
    }
    const char *bytes = bytes_of(datum, value->offset, value->size);
    if (!bytes) return picoql_null();
    if (value->kind == VALUE_FLOATING) return picoql_real(real_of(bytes, value->size));
    int64_t number = integer_of(value, bytes);
    if (value->kind != VALUE_ENUM) return picoql_integer(number);
    const char *name = name_of(value, number);
    return name ? picoql_text(name) : picoql_textf("%" PRId64, number);
}
