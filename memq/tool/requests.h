// Client requests: those of memq.h, and Valgrind's own for custom allocators.
#ifndef MEMQ_TOOL_REQUESTS_H
#define MEMQ_TOOL_REQUESTS_H

#include "memq/tool/valgrind.h"

Bool requests_handle(ThreadId tid, UWord *words, UWord *result);

#endif
