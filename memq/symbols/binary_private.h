// The parts of a binary, for the files that implement binary.h and the headers of types/.
#pragma once

#include "memq/symbols/binary.h"
#include "memq/symbols/dwarf/debug_info.h"

// What has been worked out about a machine function so far.
struct function_details {
    const char *name;
    const char *signature;
    bool is_declared;  // the rest is filled in
    bool is_runtime;
    uint32_t line;
    const char *file;
};

struct call_rank {
    uint64_t address;
    uint32_t size, rank;
};

struct import {
    uint64_t slot;
    enum binary_import kind;
};

// The ranks of the calls in one range; see binary_call_rank.
struct call_ranks {
    bool is_known;
    ARRAY(struct call_rank) later;  // those above 0, by address
};

// What the files of types/ have worked out so far. All zero until used.
struct data {
    bool is_enabled;
    bool has_failed;
    bool has_index, has_statics;
    bool has_seen_type;  // in the index
    ARRAY(struct named_type) named_types;
    ARRAY(struct static_entry) static_entries;
    ARRAY(struct data_variable) statics;
    struct htab *types, *frames, *values;
    Dwarf_CFI *cfi;
};

// Notes a failure to allocate, and yields whether there was none.
#define DATA_CHECK(binary, outcome) ((outcome) || ((binary)->data.has_failed = true, false))

struct binary {
    struct binary_info info;
    int fd;  // the caller's
    struct htab *strings;
    struct elf_file file;
    struct elf_file debug_file;  // closed when there is no separate one
    struct debug_search *search;
    ARRAY(struct binary_segment) segments;
    uint64_t tls_address;  // of the thread-locals' first values
    struct symbol_table symbols;
    struct code_map code;
    struct function_details *details;
    bool has_imports;
    ARRAY(struct import) imports;
    ARRAY(struct call_ranks) call_ranks;  // as the ranges, or empty

    bool has_locals;  // so that its DWARF is read with the variables' locations
    bool has_read_dwarf;
    const char *debug_problem;
    struct debug_info debug;
    ARRAY(struct binary_frame) frames;
    struct data data;
};

// The name of the function that a DWARF entry describes or inlines; "" when memory runs out.
const char *binary_source_name(struct binary *binary, Dwarf_Die function);
