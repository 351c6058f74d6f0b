// Prints the call stacks in Valgrind's log and XML, with the files, lines and inlined calls that the server
// finds. Valgrind's own reading of them would take a third of the start-up time.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

// Until this is called, Valgrind prints its stacks itself.
void stack_traces_init(void);

// For an address that stands only for the name of its function. It holds until the next call.
void stack_traces_hide_inlined_at(Addr address);
