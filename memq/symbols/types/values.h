// How to read a type's bytes as values, and how to step from a variable to a part of it. It reads no
// program's memory. The rules of data.h apply.
#pragma once

#include "memq/symbols/types/data.h"

enum value_kind {
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_POINTER,
    VALUE_FLOATING,
    VALUE_ENUM,
    VALUE_CHARS,          // an array of char, up to its NUL
    VALUE_NUMBERS,        // an array of `element_kind`
    VALUE_BYTES,          // anything else
    VALUE_STRING,         // a pointer at `offset` and a length at `other_offset`
    VALUE_COW_STRING,     // libstdc++'s before C++11: a pointer, with the length in front of the text
    VALUE_LIBCXX_STRING,  // libc++'s, whose first bit tells whether the text lies inside
    VALUE_DISTANCE,       // the elements from the pointer at `offset` to that at `other_offset`
};

struct data_enumerator {
    uint64_t number;
    const char *name;
};

// A leaf member of a type, as `fields` has them. But a library's string is one value, and its vector is
// `data`, `size` and `capacity`. A library's wrapper around one value, such as an atomic, is that value.
struct data_value {
    const char *name;  // NULL when it is the whole of the type
    const char *type;
    enum value_kind kind, element_kind;
    uint64_t offset, size;  // an array of size 0 runs to the end of its block
    uint64_t other_offset, element_size;
    uint32_t bit_offset, bit_size;
    bool is_signed;    // of an enum
    Dwarf_Die target;  // what a pointer points to; all zero for void

    // An enum's names. Any other number has `default_name`, if there is one.
    const struct data_enumerator *enumerators;
    size_t enumerator_count;
    const char *default_name;

    // In an enum of Rust, the value is there only while `tag` has this name.
    const struct data_value *tag;
    const char *variant;
};

// Some bytes of a known type, or of none: a variable, or a member or element of one.
struct data_part {
    struct binary *binary;
    Dwarf_Die type;  // all zero without debug info
    uint64_t size;
    uint32_t bit_offset, bit_size;
};

// The values in a part, in the order of declaration. Those of a bit-field lack its bits.
size_t data_values(struct data_part part, const struct data_value **values);

// Each of these moves `part`, and adds to `*address` how far.
bool data_select_member(struct data_part *part, const char *name, size_t length, uint64_t *address);

// False unless it is an array. `*count` is its length, or 0 when that is unknown. An array of several
// dimensions takes several steps, between which `*dimension` counts from 0 and back to 0.
bool data_select_element(struct data_part *part, unsigned *dimension, uint64_t index, uint64_t *count,
                         uint64_t *address);

// The part that a pointer points to. Its size is 0 for void and for a type that is only declared.
struct data_part data_target(struct binary *binary, const struct data_value *pointer);

static inline struct data_part data_whole(const struct data_type *type) {
    return (struct data_part){.binary = type->binary, .type = type->die, .size = type->size};
}

// Each unit and each module has its own copy of a type. This tells whether two are such copies.
bool data_types_are_alike(const struct data_type *a, const struct data_type *b);
