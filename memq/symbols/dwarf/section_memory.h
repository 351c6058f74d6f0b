// The memory that holds a file's debug sections, uncompressed. One process can share it with others.
//
// Inflating libc's debug info would add a fifth to the cost of a short-lived forked child. So the first
// server moves its sections into a sealed memfd that is named after the file, and the children's servers map
// that.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

// All zero when there is none.
struct section_memory {
    char *bytes;
    size_t size;
    struct stat file;
    bool is_shared;
    int fd;  // if this process shares it, or else 0
};

// Maps what the process `sharing_pid` shares for this file, and sets `is_shared`. If that process has
// nothing, is another user's or is 0, the memory is new, for the caller to fill. False when memory runs out.
bool section_memory_init(struct section_memory *memory, const struct stat *file, size_t size,
                         pid_t sharing_pid);
void section_memory_deinit(struct section_memory *memory);

// The bytes stay at their address. After a failure they are just not shared.
void section_memory_share(struct section_memory *memory);
