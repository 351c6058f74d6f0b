// Reads the program's memory, through the /proc files that the tool opened and handed over.
#pragma once

#include "memq/common/array.h"

// Whether the files are there and the program is too.
bool program_memory_is_readable(void);

// Returns how many bytes it could read.
size_t program_memory_read(uint64_t address, void *buffer, size_t size);

enum page_test {
    PAGE_IS_USED,     // It is in memory or swapped out.
    PAGE_IS_CHANGED,  // And it is the program's own, not a file's.
    PAGE_IS_UNCHANGED,
};

// The first address in [address, end) whose page passes the test, or `end`.
uint64_t program_memory_find_page(uint64_t address, uint64_t end, enum page_test test);

struct memory_area {
    uint64_t start, end;
    bool is_readable, is_writable, is_executable;
    bool is_file, is_device;
    bool is_shared_memory;
};

// The areas, in order.
struct memory_map {
    ARRAY(struct memory_area) areas;
};

// False when memory runs out. The caller frees the items.
bool memory_map_read(struct memory_map *map);

// The position of the first area that ends above `address`.
size_t memory_map_first(const struct memory_map *map, uint64_t address);
