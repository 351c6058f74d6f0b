// Records each load and store for the calls and loops that are open: working sets, flows, dependences and
// strides. This is the hot path.
#pragma once

#include "memq/analyses/loops/state.h"

void refs_init(void);

struct data_ref *refs_add(struct ref_info info);

typedef void ref_handler(uint64_t address, struct data_ref *ref);

// The function that instrumented code calls for each access of the reference.
ref_handler *refs_handler_for(const struct data_ref *ref);

// Records an access of any size, such as a system call's.
void refs_record(uint64_t address, uint64_t size, struct data_ref *ref);

// Empties the queue of dependences, before the server may look.
void refs_drain(void);
