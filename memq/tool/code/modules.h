// Which function each address of code belongs to.
//
// The server reads each ELF file as it is mapped and sends back its ranges of code, so both sides agree on
// what a function is. Code that no file describes, such as a JIT compiler's, is cut where calls enter it.
#pragma once

#include "memq/recording/code/allocator_functions.h"
#include "memq/tool/valgrind/valgrind.h"

struct code_range {
    uint32_t function;  // 0 in a stub, and for anonymous code that has not run
    uint64_t end;       // of the range around it
    bool is_entry;
    bool is_stub;
    bool is_described;  // by a module
    bool is_orphan;     // a split-off part of an unknown function
    bool pauses;
};

// Offers the file behind `fd`, of which `offset` is mapped executable at `address`. `has_data` says that
// the rest of its segments are in place too.
void modules_load(int fd, const HChar *path, uint64_t address, uint64_t offset, bool has_data);

// Forgets the code in [start, end).
void modules_unload(uint64_t start, uint64_t end);

// For code that is about to run. `is_called` says that a call led there.
struct code_range modules_code_at(uint64_t address, bool is_called);

// For the target of a direct jump or call in `function`, which adopts it if it is an orphan.
struct code_range modules_target_at(uint64_t address, uint32_t function);

// The function record for the stub at `address`.
uint32_t modules_stub_at(uint64_t address);

// Of the function whose entry is at `address`. This changes nothing, and so needs no gate.
struct allocator_role modules_role_at(uint64_t address);

bool modules_is_runtime(uint32_t function);
bool modules_is_loader(uint32_t function);

// Whether `address` lies between the first and the last segment of a module.
bool modules_spans(uint64_t address);
