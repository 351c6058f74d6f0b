// Makes SQL values of the program's bytes. It needs no lock.
#pragma once

#include "memq/symbols/types/values.h"
#include "memq/tables/data/memory_reader.h"

// A variable or an element, in the program's memory.
struct datum {
    struct memory_reader *reader;
    uint64_t address;
    uint64_t end;      // of its block, where a flexible array ends; 0 when unknown
    const char *copy;  // optional: its first `copied` bytes
    uint64_t copied;
};

// The type of all that decode_value gives for it but NULL.
enum picoql_type decoded_type(const struct data_value *value);

// NULL where memory cannot be read. Text and blobs last until the reader is next used.
struct picoql_value decode_value(const struct data_value *value, const struct datum *datum);

// False for a member of a Rust variant that the enum does not hold now.
bool value_is_present(const struct data_value *value, const struct datum *datum);
