// Checks the program's loads and stores, and the buffers of its system calls.
//
// Windows are kept to bytes on which no access is an error, so only an access that misses its window is
// checked. That comes before the default mode records it, which would mark its bytes.
#pragma once

#include "memq/recording/accesses/write/record.h"
#include "memq/tool/instrument/translation.h"

void checks_init(bool shows_unwritten);

// The hooks `check_access` and `check_kernel_buffer`.
access_handler *checks_instrument(struct translation *translation, uint32_t id, const struct effect *effect);
void checks_kernel_buffer(const HChar *parameter, uint64_t address, uint64_t size, enum direction direction,
                          uint32_t location);
