// Reads the program's memory at addresses that cannot be trusted. What lies side by side takes few system
// calls.
#pragma once

#include "memq/tables/base/snapshot.h"
#include "memq/tables/leaks/program_memory.h"

#define NO_PROGRAM "the program has ended, so its memory cannot be read"

// The most that is read as one value.
enum { MAX_VALUE_MIB = 64, MAX_VALUE_BYTES = MAX_VALUE_MIB << 20 };

// All zeros reads whatever the kernel lets it. One thread at a time.
struct memory_reader {
    const struct memory_map *map;  // if set, only the program's readable memory is read, and no device's
    uint64_t start, end;           // of what `window` holds
    uint64_t ahead;                // how much more the last read took than was asked for
    ARRAY(char) window;
    ARRAY(char) text;  // for a value that is made of what was read
};

// Whether the program's memory is there to be read.
bool memory_is_readable(const struct snapshot *snapshot);

// Gives the reader the snapshot's map. False when memory runs out.
bool memory_reader_init(struct memory_reader *reader, const struct snapshot *snapshot);
void memory_reader_deinit(struct memory_reader *reader);

// The bytes, until the next call; or NULL if any cannot be read, or they are more than MAX_VALUE_BYTES.
const char *memory_reader_view(struct memory_reader *reader, uint64_t address, uint64_t size);

bool memory_reader_word(struct memory_reader *reader, uint64_t address, uint64_t *word);

// The same for the text up to a NUL, or to where readable memory ends.
const char *memory_reader_string(struct memory_reader *reader, uint64_t address, size_t *length);
