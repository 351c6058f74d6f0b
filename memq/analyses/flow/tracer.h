// Follows each byte from its writer to its readers. This is the analysis's hot path. It is freestanding, with
// all that it uses.
#ifndef MEMQ_ANALYSES_FLOW_TRACER_H
#define MEMQ_ANALYSES_FLOW_TRACER_H

#include "memq/analyses/flow/pasts.h"

// A function that accesses are charged to.
struct actor {
    union party party;  // with the thread that ran it last
    uint32_t written;   // the past of what that party writes
    bool is_runtime;    // it works for its caller
};

void tracer_init(void);

// To be called before the program goes on, since it may have made a thread or turned counting on or off.
void tracer_resume(void);

struct actor tracer_actor(uint32_t function, bool is_runtime);

// An access's point and size, as one argument. Most tracers need neither.
hot_inline uint64_t tracer_probe(uint32_t point, uint32_t size) { return (uint64_t)point << 32 | size; }

// Records an access by the running thread.
typedef void tracer(uint64_t address, struct actor *actor, uint64_t probe);

// The fastest one for such accesses. `is_stack` says that they are the stack's wherever they lie.
tracer *tracer_for(uint64_t size, enum direction direction, bool is_stack);

#endif
