// Client requests: those of memq.h, and Valgrind's own for custom allocators.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

Bool requests_handle(ThreadId tid, UWord *words, UWord *result);
