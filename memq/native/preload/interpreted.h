// The frames of an interpreter, such as Python, that the calling thread runs. The collector puts them among
// the native ones.
#pragma once

#include "memq/native/preload/rings.h"

// Adds them to a stack's hash, and if `sends`, sends them too.
uint64_t interpreted_walk(uint64_t hash, bool sends);

hot_inline bool interpreted_is_possible(void) {
    return __atomic_load_n(&recorder.channel->interpreter.id, __ATOMIC_ACQUIRE);
}
