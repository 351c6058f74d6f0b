// One ELF file: its code ranges, its functions, and the source frames and globals at its addresses. It knows
// nothing of a running process. For variables and types, see types/data.h and types/locals.h.
//
// A machine function is code with an entry of its own. A source frame is a machine function, or a call that
// was inlined into one. "The runtime" is the standard libraries of C, C++, Fortran and Rust.
//
// Every address is the file's own virtual address; the caller adds the load bias. Opening reads the
// headers, the symbols and .eh_frame. DWARF is read when first needed. Nothing stays
// mapped, so the file may be deleted, replaced or truncated at any time.
//
// Whatever is returned lives until binary_close, unless stated otherwise. Strings are interned: within one
// binary, equal text is the same pointer. Calls on one binary must not overlap; two binaries share nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "memq/symbols/elf/debug_search.h"
#include "memq/symbols/elf/ranges.h"

struct binary;

// What is known once the file is open.
struct binary_info {
    const char *path;
    const char *build_id;  // hex, or NULL
    bool has_interpreter;
    bool is_static;       // a program that runs without the dynamic loader, static PIE included
    bool has_debug_info;  // DWARF, its own or its debug file's
    bool is_runtime;      // libc, the loader, a C++ or Rust standard library, or a vgpreload
    bool is_vgpreload;    // one of those, or the native recorder's library
    bool defines_malloc;
    uint64_t tls_size;  // of each thread's block of its thread-local variables

    const struct binary_segment *segments;  // PT_LOAD, in the file's order
    size_t segment_count;
    const struct binary_range *ranges;  // sorted and disjoint; they cover every executable section
    size_t range_count;
    uint32_t function_count;  // functions are numbered from 0, in order of entry
};

struct binary_function {
    uint64_t entry;
    const char *name;       // `shop::Cart::fill`, or `module+0xoffset` without a symbol; never NULL
    const char *signature;  // `shop::Cart::fill(int) [clone .isra.0]`; never NULL
    const char *file;       // of the declaration, or NULL
    uint32_t line;          // or 0
    bool is_runtime;
};

struct binary_frame {
    const char *function;    // never NULL; the last frame has the machine function's name
    const char *file;        // a normalised path, full unless the build made it relative; or NULL
    uint32_t line;           // or 0
    uint32_t declared_line;  // of an inlined function, or 0
    bool inlined;            // true for all frames but the last
    bool is_runtime;         // code of the C, C++ or Rust library, wherever it was instantiated or inlined
};

struct binary_global {
    const char *name;
    uint64_t address;  // of its first byte: subtract it for the offset
    uint64_t size;
};

struct function_symbol {
    uint64_t address;
    const char *name;  // not terminated
    size_t length;
    bool is_local;
};

// Opens the ELF file behind `fd`, which stays the caller's and must stay open. `path` names the module and
// locates its debug file. On failure, returns NULL and points `*error` at a static description of the cause.
struct binary *binary_open(int fd, const char *path, struct debug_search *search, const char **error);
void binary_close(struct binary *binary);

const struct binary_info *binary_info(const struct binary *binary);

// Reads the DWARF now, so that nothing that later happens to the file matters. A .dwo file is still read
// when its code is first asked about.
void binary_read_all(struct binary *binary);

// Lets other processes of this user map the DWARF that has been read, instead of reading it again.
void binary_share_dwarf(struct binary *binary);

// NULL, or why the DWARF could not be used: it is damaged, or the file was overwritten before it was read.
// Names then come from the symbols alone, without files or lines.
const char *binary_debug_problem(const struct binary *binary);

// The name of a .dwo file that was needed and not found, or NULL. Its code has lines, but no inlined
// functions, variables or types.
const char *binary_missing_split_dwarf(const struct binary *binary);

// The range that holds `address`, or NULL.
const struct binary_range *binary_range_at(const struct binary *binary, uint64_t address);

enum binary_import {
    IMPORT_OTHER,
    IMPORT_FATAL,    // never returns, as abort
    IMPORT_UNARY,    // takes one floating-point argument, as sin
    IMPORT_BINARY,   // takes two, as pow
    IMPORT_COPYING,  // takes three integers at most and returns the first, as memcpy
};

// The kind of library function whose GOT entry is `slot`. IMPORT_OTHER too when the file can no longer be
// read.
enum binary_import binary_import_at(struct binary *binary, uint64_t slot);

// These two need no DWARF, and so a Fortran function may have its symbol's name. The name is NULL only when
// memory runs out.
uint64_t binary_function_entry(const struct binary *binary, uint32_t function);
const char *binary_function_name(struct binary *binary, uint32_t function);
const char *binary_function_signature(struct binary *binary, uint32_t function);

// Describes a function below `function_count`. False only when memory runs out.
bool binary_function(struct binary *binary, uint32_t function, struct binary_function *out);

// The first function at or after `from` that has `name` as its name, its signature or one of its symbols,
// or BINARY_NO_FUNCTION. Overloads, clones and statics share names, so go on from the result plus one.
uint32_t binary_find_function(struct binary *binary, const char *name, uint32_t from);

// The source frames of the instruction at `address`, innermost first; for a return address, pass it minus
// one. Returns their number, which is 0 only when memory runs out. The array lasts until the next call.
size_t binary_frames(struct binary *binary, uint64_t address, const struct binary_frame **frames);

// Tells apart the calls of one callee within a function. The call at `address` has rank 0 if it is on the
// first line that calls this callee, 1 if on the second, and so on. A call through a register has rank 0.
// False only when memory runs out.
bool binary_call_rank(struct binary *binary, uint64_t address, uint32_t *rank);

// The start of the function to which the call that has the byte at `address` leads. NULL unless that call is
// direct, and goes through no stub.
const struct binary_range *binary_call_target(const struct binary *binary, uint64_t address);

// The raw symbols of functions, aliases included, are numbered from 0, by address. False past the last.
bool binary_function_symbol(const struct binary *binary, size_t index, struct function_symbol *symbol);

// The address of the function or variable whose raw symbol is `name`, or 0. For a binary that is not yet in
// use.
uint64_t binary_find_symbol(const struct binary *binary, const char *name, uint64_t *size);

// Reads what the file loads at `address`, and returns how many bytes there were.
size_t binary_read(const struct binary *binary, uint64_t address, void *buffer, size_t size);

// Whether a read-only segment of the file has this text.
bool binary_has_text(const struct binary *binary, const char *text);

// The global or static variable that holds `address`. False when there is none, or memory runs out.
bool binary_global_at(struct binary *binary, uint64_t address, struct binary_global *out);

// Those variables are numbered from 0, by address. These two need no DWARF.
size_t binary_global_count(struct binary *binary);
void binary_global_bounds(const struct binary *binary, size_t index, uint64_t *start, uint64_t *end);
