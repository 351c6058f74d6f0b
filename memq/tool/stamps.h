// Stamps the words of the stores that call no recorder, for stack_writes.h.
#ifndef MEMQ_TOOL_STAMPS_H
#define MEMQ_TOOL_STAMPS_H

#include "memq/tool/translation.h"

// For an access relative to the stack pointer or at a constant address, which `statement` makes.
void stamps_instrument(struct translation *translation, const IRStmt *statement,
                       const struct finding *finding);

#endif
