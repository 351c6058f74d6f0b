// The leak scan: which live blocks the program can still reach, through what, and how much each retains.
//
// The kinds are Memcheck's, with its default heuristics. A pointer is an aligned 64-bit word whose value
// lies in a block; a block of size 0 counts as one byte. A block that only a tagged or an unaligned word
// points to is possibly lost. The scan reads each block and root in large spans, twice if some block looks
// lost. It never recurses, and keeps no state between calls.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REACH_NONE UINT32_MAX

// A nested block keeps its host alive, as if by a pointer at this offset.
#define REACH_NESTED UINT64_MAX

struct reach_block {
    uint64_t address;
    uint64_t size;
};

// Either memory, of which the bytes that lie in blocks are no root, or words held elsewhere (registers).
struct reach_root {
    uint64_t address;       // ignored with `words`
    uint64_t size;          // in bytes, of either form
    const uint64_t *words;  // NULL for memory
    bool has_constants;     // so a small word that is no block's start is a number
};

// A readable mapping of a file, where a vtable or the code that it points to can lie.
struct reach_mapping {
    uint64_t start;
    uint64_t end;
    bool executable;
};

// Only `read` is required.
struct reach_callbacks {
    void *context;
    // Returns how many bytes it read. After a short read, the scan goes on at the next page.
    size_t (*read)(void *context, uint64_t address, void *buffer, size_t size);
    // The first address in [address, end) that may have been touched, or `end`. Asked before each read.
    uint64_t (*next_touched)(void *context, uint64_t address, uint64_t end);
    // Whether the word at `byte_offset` of a block was written since its allocation. What an earlier block
    // left there is no pointer. Asked only of words that look like one, or that a heuristic needs.
    bool (*is_written)(void *context, uint32_t block, uint64_t byte_offset);
    // The part of a block that the program was given, if its own allocator function keeps the rest.
    struct reach_block (*given_part)(void *context, uint32_t block);
    // Polled before each read and between stages, with the bytes read so far; true stops the scan.
    bool (*is_cancelled)(void *context, uint64_t bytes_read);
    // Whether a pointer so far into the block is as good as one to its start.
    bool (*is_start)(void *context, uint32_t block, uint64_t byte_offset);
};

// The pointers into a block that are as good as one to its start, by Memcheck's names.
enum reach_heuristic {
    REACH_STDSTRING = 1 << 0,
    REACH_LENGTH64 = 1 << 1,
    REACH_NEWARRAY = 1 << 2,
    REACH_MULTIPLE_INHERITANCE = 1 << 3,
};

struct reach_input {
    // Sorted by address, and a host before the blocks nested in it. A block is known by its index.
    const struct reach_block *blocks;
    size_t block_count;
    uint64_t header_size;            // a pointer so far into a block is as good as one to its start
    const struct reach_root *roots;  // of two equally near roots, the earlier one is reported
    size_t root_count;
    size_t preferred_root_count;  // a block that these first ones reach has its path from them, however long
    const struct reach_mapping *mappings;  // sorted; without them, no multiple-inheritance heuristic
    size_t mapping_count;
    struct reach_callbacks callbacks;
    unsigned ignored_heuristics;
};

enum reach_kind { REACH_DEFINITE, REACH_INDIRECT, REACH_POSSIBLE, REACH_REACHABLE };

struct reach_pointer {
    uint32_t from;
    uint32_t to;
    uint64_t byte_offset;  // where in `from` the pointer is stored
};

struct reach_verdict {
    enum reach_kind kind : 8;
    uint64_t root_position : 56;  // the address of the pointer in `root`, or its index in `words`
    // The next block on a shortest path to a root, or to the definite leader of an indirect block. A
    // reachable block's path has no interior pointer. REACH_NONE for the first block of a chain.
    uint32_t held_by;
    uint32_t root;  // the root that begins the chain; REACH_NONE for a lost block
    // Its size plus that of the blocks which only it keeps: those it dominates. A definite block retains
    // the indirect ones that Memcheck adds to it.
    uint64_t retained_bytes;
};

struct reach_result {
    struct reach_verdict *verdicts;  // one per block
    struct reach_pointer *pointers;  // sorted by `from`
    size_t pointer_count;
};

enum reach_status {
    REACH_OK,
    REACH_CANCELLED,
    REACH_NO_MEMORY,
    REACH_TOO_LARGE,  // 2^32 - 2 blocks or pointers, or more
};

// Unless it returns REACH_OK, `result` is left empty.
enum reach_status reach_scan(const struct reach_input *input, struct reach_result *result);
void reach_result_deinit(struct reach_result *result);
