// The program's modules, from /proc/PID/maps, and the functions in them.
#pragma once

#include "memq/recording/heap/write/event.h"
#include "memq/recording/link.h"

// Brings the modules up to date with `maps`, which it frees. At the start of a run, all other memory that can
// be written is the dynamic loader's, and becomes objects too.
void modules_update(struct heap_event at, char *maps, bool is_start);

// Tells the channel of the program's interpreter, if it has one.
void modules_announce_interpreter(void);

// A stretch of one function's code, or a stub, at the program's addresses.
struct code_part {
    uint64_t start, end;  // both 0 if no module describes the address
    uint64_t entry;
    uint32_t module;
    const struct link_range *range;
};

struct code_part modules_part_at(uint64_t address);

// The id of the function at `address`, found or added. Code outside modules is a function at each address.
uint32_t modules_function_at(uint64_t address);

// Whether the module is the preloaded library.
bool modules_is_own(uint32_t module);

// Changes when a module is unloaded.
extern uint64_t modules_generation;
