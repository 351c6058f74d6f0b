// What an access means for the loops and calls that are open: working sets, flows, dependences and strides.
#ifndef MEMQ_ANALYSES_LOOPS_TAPS_H
#define MEMQ_ANALYSES_LOOPS_TAPS_H

#include "memq/analyses/loops/state.h"

void taps_init(void);

struct tap *taps_add(struct course course);

typedef void tap_recorder(uint64_t address, struct tap *tap);

// Records an access of the size and mode of the tap's point.
tap_recorder *taps_recorder_for(const struct tap *tap);

// The same for any size.
void taps_record(uint64_t address, uint64_t size, struct tap *tap);

// Brings flows and dependences up to date, before the server may look.
void taps_drain(void);

#endif
