// Makes the program stand still, for a pause or while the server reads its memory.
//
// A thread that waits for an answer has given its registers. The others are stopped with ptrace, which sends
// them no signal. Where that is not allowed they run on, and RUN->native.is_still stays false.
#pragma once

#include <stdbool.h>

// Stops the threads, records all that they have done, and notes their registers. Call both inside the gate.
void stillness_begin(void);
void stillness_end(void);

// Whether the first has been called since the second.
bool stillness_is_on(void);
