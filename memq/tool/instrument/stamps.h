// Stamps the words of the stores that call no handler, for stack_writes.h.
#pragma once

#include "memq/tool/instrument/translation.h"

// For an access relative to the stack pointer or at a constant address, which `statement` makes.
void stamps_instrument(struct translation *translation, const IRStmt *statement, const struct effect *effect);
