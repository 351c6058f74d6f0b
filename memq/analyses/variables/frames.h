// Finds the homes of addresses on a stack, from its open frames.
#pragma once

#include "memq/analyses/variables/probes.h"

// For the running stack, at or above its red zone.
void frames_record(uint64_t address, struct probe *probe, uint64_t sp);

// The touch for an address in the innermost frame, if any later access at that distance from a frame of the
// same function would have it too. Otherwise NULL.
struct touch *frames_find_lasting(uint64_t address, struct probe *probe);

// False unless the address is among the frames of another thread, or of code that a signal interrupted.
bool frames_record_in_waiting_stack(uint64_t address, struct probe *probe, const struct object *stack);

// Other threads may have run.
void frames_resume(void);
