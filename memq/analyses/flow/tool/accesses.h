// Records each load and store, to follow each byte from its writer to its readers. This is the hot path.
// Neither it nor what it calls needs Valgrind, so the unit test links it directly.
#pragma once

#include "memq/analyses/flow/tool/byte_states.h"

// A function that accesses are charged to.
struct flow_accessor {
    union endpoint endpoint;  // with the thread that ran it last
    uint32_t written;         // the state of what that endpoint writes
    bool is_runtime;          // Its accesses are charged to its caller.
};

void flow_init(void);

// To be called before the program goes on, since it may have made a thread or turned counting on or off.
void flow_resume(void);

struct flow_accessor flow_accessor(uint32_t function, bool is_runtime);

// Packs two arguments into one, since most handlers need neither.
hot_inline uint64_t site_and_size(uint32_t access_site, uint32_t size) {
    return (uint64_t)access_site << 32 | size;
}

// Records an access by the running thread.
typedef void flow_handler(uint64_t address, struct flow_accessor *accessor, uint64_t operands);

// The fastest handler for such accesses. `is_stack` says that they count as stack accesses at any address.
flow_handler *flow_handler_for(uint64_t size, enum direction direction, bool is_stack);

// For a series of accesses to adjacent words of the stack, by consecutive access sites. They take the first
// one's address and site, and the size of them all.
flow_handler flow_record_pushes, flow_record_pops;
