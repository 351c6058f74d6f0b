// Makes the program stand still, for a pause or while the server reads its memory.
//
// A thread that waits for an answer has given its registers, and so has one in a call of preload/waits.h. The
// others are stopped with ptrace, which sends them no signal. Where that is not allowed they run on, and
// RUN->native.is_still stays false.
#pragma once

#include <stdbool.h>

enum stillness_purpose {
    STILL_FOR_A_LOOK,
    STILL_FOR_A_PAUSE,  // Signals must wait too, so threads are stopped in any call.
};

// Stops the threads, records all that they have done, and notes their registers. Call both inside the gate.
void stillness_begin(enum stillness_purpose purpose);
void stillness_end(void);

// Whether the first has been called since the second.
bool stillness_is_on(void);
