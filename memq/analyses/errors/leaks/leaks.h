// When leak checks are made, and with which options: at the program's end, and at its request.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

void leaks_init(void);

// Returns whether it knows the request.
bool leaks_handle_request(const UWord *words);

// Prints the heap's summary, and makes the last check.
void leaks_finish(void);
