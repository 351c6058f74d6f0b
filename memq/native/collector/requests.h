// Answers the threads that wait, and the server when it asks for the recording to catch up.
#pragma once

#include <stdbool.h>

// One round of that, inside the gate, after the rings have been drained. False once the profile is saved.
bool requests_serve(void);
